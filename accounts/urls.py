"""The addresses of sign-in, accounts, people and teams."""

from django.contrib.auth import views as auth
from django.urls import path

from accounts import password_views, team_views, views

urlpatterns = [
    path("sign-in/", auth.LoginView.as_view(template_name="accounts/sign_in.html"), name="sign-in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
    path("invitations/<str:secret>/", views.invitation, name="invitation"),
    path("password/", password_views.ChangePassword.as_view(), name="password"),
    path("password/forgotten/", password_views.forgotten, name="password-forgotten"),
    path(
        "password/sent/",
        auth.PasswordResetDoneView.as_view(template_name="accounts/reset_sent.html"),
        name="password_reset_done",
    ),
    path(
        "password/<uidb64>/<token>/",
        password_views.ResetPassword.as_view(),
        name="password_reset_confirm",
    ),
    path("account/", views.account, name="account"),
    path("account/tokens/<int:token_id>/revoke/", views.revoke_token, name="token-revoke"),
    path("people/", views.people, name="people"),
    path("people/invite/", views.invite_person, name="people-invite"),
    path("people/<int:user_id>/reset/", views.reset_person, name="people-reset"),
    path("people/<int:user_id>/switch/", views.switch_person, name="people-switch"),
    path("teams/<int:team_id>/", team_views.team_page, name="team"),
    path("teams/<int:team_id>/invite/", team_views.invite_member, name="team-invite"),
    path(
        "teams/<int:team_id>/invitations/<int:invitation_id>/withdraw/",
        team_views.withdraw_invitation,
        name="team-invitation-withdraw",
    ),
    path("teams/<int:team_id>/members/<int:user_id>/", team_views.change_member, name="member"),
]
