from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from accounts.models import Invitation


def no_address(request: HttpRequest) -> None:
    """What the sign-in limiter records in place of an IP address."""


def reset_link(user: User) -> str:
    """The path of a link that sets a new password, once, within three days."""
    encoded_id = urlsafe_base64_encode(str(user.pk).encode())
    token = default_token_generator.make_token(user)
    return reverse("password_reset_confirm", args=[encoded_id, token])


def forget_expired() -> None:
    SessionStore.clear_expired()
    Invitation.objects.filter(expires_at__lt=timezone.now()).delete()
