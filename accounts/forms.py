from django import forms
from django.contrib.auth.forms import UserCreationForm, UsernameField
from django.contrib.auth.models import User

from accounts.models import Role


class AccountForm(UserCreationForm):
    class Meta:
        model = User
        field_classes = {"username": UsernameField}
        fields = ("username", "email")
        help_texts = {"username": "", "email": "Optional. Used only to reset your password."}


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(
        choices=Role.choices, coerce=lambda value: Role(int(value)), initial=Role.EDITOR
    )


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label="What is the token for?")
