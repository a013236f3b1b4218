"""A study's money, for the pages of lower layers, which cannot ask for it themselves."""

from django import template

from judgments.pay.accounts import statement

register = template.Library()
register.simple_tag(statement)
