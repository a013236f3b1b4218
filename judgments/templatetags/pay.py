"""A study's money and listing, for the pages of lower layers, which cannot ask for them."""

from django import template

from judgments.pay.accounts import statement
from judgments.prolific.models import listing_of

register = template.Library()
register.simple_tag(statement)
register.simple_tag(listing_of)
