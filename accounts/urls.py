from django.conf import settings
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.generic import TemplateView

from accounts import team_views, views

# A reset mail needs a mail server, and an address for its link that no request header can alter.
if settings.EMAIL_HOST and settings.PHRASELAB_URL:
    forgotten = auth.PasswordResetView.as_view(
        template_name="accounts/forgotten.html",
        email_template_name="accounts/reset_mail.txt",
        extra_email_context={"site_url": settings.PHRASELAB_URL},
    )
else:
    forgotten = login_not_required(TemplateView.as_view(template_name="accounts/forgotten.html"))

new_password = {"template_name": "accounts/password.html", "success_url": "/account/"}

urlpatterns = [
    path("sign-in/", auth.LoginView.as_view(template_name="accounts/sign_in.html"), name="sign-in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
    path("invitations/<str:secret>/", views.invitation, name="invitation"),
    path("password/", auth.PasswordChangeView.as_view(**new_password), name="password"),
    path("password/forgotten/", forgotten, name="password-forgotten"),
    path(
        "password/sent/",
        auth.PasswordResetDoneView.as_view(template_name="accounts/reset_sent.html"),
        name="password_reset_done",
    ),
    path(
        "password/<uidb64>/<token>/",
        auth.PasswordResetConfirmView.as_view(**new_password),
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
