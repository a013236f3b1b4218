"""Changing a password, and getting a new one by a link."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts.forms import ForgottenForm
from accounts.mail import can_mail, mail_reset_links
from accounts.signin import StoredLinks, password_changed
from common.forms import bound
from phraselab.errors import InputError


class SavesPassword:
    """What follows a new password, however it was chosen."""

    template_name: Any = "accounts/password.html"
    success_url: Any = "/account/"
    request: HttpRequest

    @transaction.atomic
    def form_valid(self, form: Any) -> HttpResponse:
        """Save it, end the old ways in, and say so."""
        response = super().form_valid(form)  # type: ignore[misc]
        ended = " Your API tokens have ended." if password_changed(form.user) else ""
        messages.success(self.request, f"Your new password is saved.{ended}")
        return response


class ChangePassword(SavesPassword, auth.PasswordChangeView):
    """The page on which someone who knows their password sets a new one."""


class ResetPassword(SavesPassword, auth.PasswordResetConfirmView):
    """The page on which someone with a reset link sets a new password."""

    token_generator: Any = StoredLinks()


@login_not_required
def forgotten(request: HttpRequest) -> HttpResponse:
    """Ask for a link by mail, or learn whom to ask where there is no mail."""
    form = bound(ForgottenForm, request) if can_mail() else None
    if form and form.is_valid():
        try:
            mail_reset_links(form.cleaned_data["email"])
            return redirect("password_reset_done")
        except InputError as error:
            form.add_error(None, str(error))
    return render(request, "accounts/forgotten.html", {"form": form})
