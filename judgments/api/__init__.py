"""The annotator API: what the study page uses, and what any other front end can."""

from django.urls import path

from judgments.api import views

urlpatterns = [
    path("answers/", views.AnswerView.as_view(), name="api-answer"),
    path("trial/", views.TrialView.as_view(), name="api-trial"),
    path("studies/<slug:slug>/join/", views.JoinView.as_view(), name="api-join"),
    path("finish/", views.FinishView.as_view(), name="api-finish"),
    path("withdraw/", views.WithdrawView.as_view(), name="api-withdraw"),
    path("erase/", views.EraseView.as_view(), name="api-erase"),
]
