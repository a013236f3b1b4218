"""The forms of accounts and teams."""

from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm, UsernameField
from django.contrib.auth.models import User

from accounts.models import Role

EMAIL_HELP = "Optional. Used only to reset your password."


class AccountForm(UserCreationForm):
    class Meta:
        model = User
        field_classes = {"username": UsernameField}
        fields = ("username", "email")
        help_texts = {"username": "", "email": EMAIL_HELP}


class EmailForm(forms.Form):
    """Changes the email address. It asks for the password, which that address can reset."""

    email = forms.EmailField(
        label="E-mail address", required=False, max_length=254, help_text=EMAIL_HELP
    )
    password = forms.CharField(
        label="Your password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, data: Any = None, *, user: User) -> None:
        super().__init__(data, initial={"email": user.email})
        self.user = user

    def clean_password(self) -> None:
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.")


class ForgottenForm(forms.Form):
    email = forms.EmailField(label="E-mail address", max_length=254)


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(
        choices=Role.choices, coerce=lambda value: Role(int(value)), initial=Role.EDITOR
    )


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label="What is the token for?")
