"""Tokens, people and teams. Passwords are set only on pages."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts import invitations
from accounts.access import get_team, require_administrator
from accounts.models import Change, Invitation, Membership, Role, Token
from accounts.people import set_active
from accounts.signin import reset_account
from accounts.teams import set_role
from accounts.tokens import issue_token
from common.api import valid


class RoleField(serializers.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__([role.name.lower() for role in Role], **options)

    def to_internal_value(self, data: Any) -> Any:
        return Role[super().to_internal_value(data).upper()]

    def to_representation(self, value: Any) -> str:
        return Role(value).name.lower()


class TokenSerializer(serializers.ModelSerializer):
    class Meta:
        model = Token
        fields = ["id", "name", "created_at"]


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(read_only=True, help_text="Shown only here.")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]


class PersonSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    username = serializers.CharField(read_only=True)
    administrator = serializers.BooleanField(source="is_superuser", read_only=True)
    active = serializers.BooleanField(source="is_active")


class MemberSerializer(serializers.Serializer):
    user = serializers.IntegerField(source="user_id", read_only=True)
    username = serializers.CharField(source="user.username", read_only=True)
    role = RoleField()


class InvitationSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    expires_at = serializers.DateTimeField(read_only=True)
    role = RoleField()


class ChangeSerializer(serializers.ModelSerializer):
    class Meta:
        model = Change
        fields = ["at", "author", "text"]


class OneTimeLinkSerializer(serializers.Serializer):
    link = serializers.CharField()


def link_reply(request: Any, link: str) -> Response:
    """The reply that hands over a new link, as a full address."""
    return Response({"link": request.build_absolute_uri(link)}, status=201)


class OwnTokens(generics.GenericAPIView):
    serializer_class = TokenSerializer
    lookup_url_kwarg = "token_id"
    queryset = Token.objects.none()

    def get_queryset(self) -> QuerySet[Token]:
        return Token.objects.filter(user=self.request.user.pk or 0)


class TokenList(OwnTokens, generics.ListAPIView):
    """Your API tokens."""

    @extend_schema(responses={201: NewTokenSerializer})
    def post(self, request: Any) -> Response:
        """Make a token."""
        token, secret = issue_token(user=request.user, **valid(TokenSerializer(data=request.data)))
        return Response({**TokenSerializer(token).data, "token": secret}, status=201)


class RevokeToken(OwnTokens, generics.DestroyAPIView):
    """Revoke a token."""


class ForAdministrators(APIView):
    def check_permissions(self, request: Any) -> None:
        super().check_permissions(request)
        require_administrator(request.user)


class People(ForAdministrators, generics.ListAPIView):
    """Every account. For administrators."""

    serializer_class = PersonSerializer
    queryset = User.objects.order_by("username")

    @extend_schema(request=None, responses={201: OneTimeLinkSerializer})
    def post(self, request: Any) -> Response:
        """Make an invitation to create an account."""
        return link_reply(request, invitations.invite(by=request.user))


class Person(ForAdministrators):
    @extend_schema(request=PersonSerializer, responses=PersonSerializer)
    def put(self, request: Any, user_id: int) -> Response:
        """Disable or enable an account. Disabling ends its tokens for good."""
        active = valid(PersonSerializer(data=request.data))["is_active"]
        user = set_active(user_id=user_id, active=active, by=request.user)
        return Response(PersonSerializer(user).data)


class PasswordReset(ForAdministrators):
    @extend_schema(request=None, responses={201: OneTimeLinkSerializer})
    def post(self, request: Any, user_id: int) -> Response:
        """Make a link that sets a new password, and end the account's tokens and sessions."""
        user = get_object_or_404(User, pk=user_id)
        return link_reply(request, reset_account(user, by=request.user))


class TeamList(generics.ListAPIView):
    def get_queryset(self) -> QuerySet:
        team = get_team(self.request.user, self.kwargs["team_id"], Role.VIEWER)
        return super().get_queryset().filter(team=team)


class Members(TeamList):
    """The people who share a study or corpus."""

    serializer_class = MemberSerializer
    queryset = Membership.objects.select_related("user")


class Changes(TeamList):
    """The log of changes, newest first."""

    serializer_class = ChangeSerializer
    queryset = Change.objects.all()


class Invitations(TeamList):
    """Invitations that have not been used."""

    serializer_class = InvitationSerializer
    queryset = Invitation.objects.all()

    @extend_schema(responses={201: OneTimeLinkSerializer})
    def post(self, request: Any, team_id: int) -> Response:
        """Make a link that joins the team, creating an account if need be."""
        team = get_team(request.user, team_id, Role.OWNER)
        role = valid(InvitationSerializer(data=request.data))["role"]
        return link_reply(request, invitations.invite(by=request.user, team=team, role=role))


class WithdrawInvitation(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Any, team_id: int, invitation_id: int) -> Response:
        """Withdraw an invitation."""
        team = get_team(request.user, team_id, Role.OWNER)
        invitations.withdraw(team=team, invitation_id=invitation_id, by=request.user)
        return Response(status=204)


class Member(APIView):
    def membership(self, team_id: int, user_id: int) -> Membership:
        team = get_team(self.request.user, team_id, Role.OWNER)
        return get_object_or_404(team.memberships, user_id=user_id)

    @extend_schema(request=MemberSerializer, responses=MemberSerializer)
    def put(self, request: Any, **where: int) -> Response:
        """Change a member's role."""
        membership = self.membership(**where)
        role = valid(MemberSerializer(data=request.data))["role"]
        set_role(membership=membership, role=role, by=request.user)
        return Response(MemberSerializer(membership).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Any, **where: int) -> Response:
        """Remove a member."""
        set_role(membership=self.membership(**where), role=None, by=request.user)
        return Response(status=204)


urlpatterns = [
    path("tokens/", TokenList.as_view()),
    path("tokens/<int:token_id>/", RevokeToken.as_view()),
    path("people/", People.as_view()),
    path("people/<int:user_id>/", Person.as_view()),
    path("people/<int:user_id>/reset/", PasswordReset.as_view()),
    path("teams/<int:team_id>/members/", Members.as_view()),
    path("teams/<int:team_id>/members/<int:user_id>/", Member.as_view()),
    path("teams/<int:team_id>/invitations/", Invitations.as_view()),
    path("teams/<int:team_id>/invitations/<int:invitation_id>/", WithdrawInvitation.as_view()),
    path("teams/<int:team_id>/changes/", Changes.as_view()),
]
