from django import forms
from django.contrib.auth.forms import UserCreationForm

from accounts.models import Role


class AccountForm(UserCreationForm):
    class Meta(UserCreationForm.Meta):
        fields = ("username", "email")
        help_texts = {"username": "", "email": "Optional. Used only to reset your password."}


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(
        choices=Role.choices, coerce=lambda value: Role(int(value)), initial=Role.EDITOR
    )


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label="What is the token for?")
