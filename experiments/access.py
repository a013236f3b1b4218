"""Finding the study in a URL, for those who may see it."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from accounts.access import get_shared
from accounts.models import Role
from experiments.models import Study
from experiments.protocol import Protocol

View = Callable[..., HttpResponseBase]
# Whoever has these can claim pay or credit, so viewers do not see them.
PRIVATE_SETTINGS = tuple(name for name in Protocol.GROUPS["Recruitment"] if name != "platform")


def study_view(
    role: Role = Role.VIEWER, *, to_change: Role = Role.EDITOR
) -> Callable[[View], View]:
    """A view decorator that checks the role, and passes `study` in place of the URL's `slug`.

    Anything but a GET needs the role `to_change` as well.

    Templates can ask `request.can_edit` and `request.is_owner`.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def with_study(request: Any, slug: str, **rest: Any) -> HttpResponseBase:
            study = _find(request, slug, role, to_change)
            held = study.team.role_of(request.user) or Role.VIEWER
            request.can_edit, request.is_owner = held >= Role.EDITOR, held == Role.OWNER
            return view(request, study=study, **rest)

        return with_study

    return decorate


class StudyAPIView(GenericAPIView):
    """Has `self.study`, checked before anything else. Reading needs `role`, writing `to_change`."""

    role = Role.VIEWER
    to_change = Role.EDITOR

    @cached_property
    def study(self) -> Study:
        return _find(self.request, self.kwargs["slug"], self.role, self.to_change)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        _ = self.study


def _find(request: HttpRequest | Request, slug: str, role: Role, to_change: Role) -> Study:
    needed = role if request.method in SAFE_METHODS else max(role, to_change)
    return get_shared(request.user, Study, needed, slug=slug)
