"""The addresses of a study's overview, results and report."""

from django.urls import include, path

from modeling import views

pages = [
    path("", views.overview, name="study-overview"),
    path("progress/", views.overview_progress, name="study-progress"),
    path("results/", views.results, name="study-results"),
    path("results/refit/", views.refit, name="study-refit"),
    path("results/report/", views.report, name="study-report"),
]
urlpatterns = [path("studies/<slug:slug>/", include(pages))]
