"""The addresses of the task's own pages."""

from django.urls import path

from tasks.best_worst import pages

urlpatterns = [
    path("studies/<slug:slug>/design/tuples/rebuild/", pages.rebuild, name="study-rebuild-tuples")
]
