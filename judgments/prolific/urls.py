"""The addresses of the pages about Prolific."""

from django.urls import include, path

from judgments.prolific import payment_views, views

pages = [
    path("launch/prolific/", views.prolific_page, name="study-prolific"),
    path("launch/prolific/act/", views.act, name="prolific-act"),
    path("annotators/payments/prolific/", payment_views.review_page, name="prolific-review"),
    path("annotators/payments/prolific/pay/", payment_views.pay, name="prolific-pay"),
]
urlpatterns = [
    path("account/prolific/", views.token_page, name="prolific-token"),
    path("studies/<slug:slug>/", include(pages)),
]
