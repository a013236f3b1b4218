"""Teams and their logs, and the links and tokens that let people in."""

from functools import cached_property
from typing import Any, ClassVar, Self

from django.conf import settings
from django.db import models


class Role(models.IntegerChoices):
    VIEWER = 1
    EDITOR = 2
    OWNER = 3


class TeamQuerySet(models.QuerySet):
    def open_to(self, user: Any, role: Role) -> Self:
        if user.is_superuser:
            return self.all()
        return self.filter(memberships__user=user.pk, memberships__role__gte=role)


class Team(models.Model):
    """The people who share one study or one corpus. Administrators act as owners of all."""

    objects = TeamQuerySet.as_manager()

    def role_of(self, user: Any) -> Role | None:
        if user.is_superuser:
            return Role.OWNER
        membership = self.memberships.filter(user=user.pk).first()
        return Role(membership.role) if membership else None

    @cached_property
    def subject(self) -> "Shared | None":
        """What the team works on, whichever kind of `Shared` thing that is."""
        found = (kind.objects.filter(team=self).first() for kind in Shared.__subclasses__())
        return next(filter(None, found), None)


class SharedQuerySet(models.QuerySet):
    def visible_to(self, user: Any, role: Role = Role.VIEWER) -> Self:
        return self.filter(team__in=Team.objects.open_to(user, role))


class Shared(models.Model):
    """Something that a team works on. Deleting its team deletes it."""

    team = models.OneToOneField(Team, models.CASCADE, editable=False)

    objects: ClassVar[Any] = SharedQuerySet.as_manager()

    class Meta:
        abstract = True

    def get_absolute_url(self) -> str:
        raise NotImplementedError

    def page_frame(self) -> dict[str, Any]:
        """The context that shows the team's page under this thing's heading and tabs."""
        return {"frame": f"{self._meta.app_label}/base.html", str(self._meta.model_name): self}


class Membership(models.Model):
    """A user's role in a team."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        ordering = ["-role", "id"]
        constraints = [models.UniqueConstraint(fields=["team", "user"], name="one_role_per_team")]


class Change(models.Model):
    """One line of a team's log: who changed what, and when."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="changes")
    author = models.CharField(max_length=150, blank=True)  # empty for commands and automatic rules
    text = models.TextField()
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]


class Invitation(models.Model):
    """A one-time link that makes an account, joins a team, or both."""

    digest = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True)
    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="invitations")
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.VIEWER)
    administrator = models.BooleanField(default=False)
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ["-id"]


class Token(models.Model):
    """A researcher's API token. Only its digest is stored."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]


class ResetLink(models.Model):
    """The one link that sets an account's password. A newer one takes its place."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)
    made_by = models.ForeignKey(  # null: a command, or the forgotten-password page
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+"
    )
    expires_at = models.DateTimeField()


class RefusedMail(models.Model):
    """Why an account's latest reset mail did not go out. Only administrators see it."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="refused_mail"
    )
    reason = models.TextField()
    at = models.DateTimeField(auto_now=True)
