"""The addresses of the task's own pages."""

from django.urls import include, path

from tasks.rank_two import pages

_of_a_study = [
    path("design/pool/", pages.pool, name="study-pool"),
    path("design/register/", pages.register, name="study-register"),
    path("design/methods/remove/", pages.drop_method, name="study-remove-method"),
]
urlpatterns = [path("studies/<slug:slug>/", include(_of_a_study))]
