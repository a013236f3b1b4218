"""The addresses of the task's own pages."""

from django.urls import path

from tasks.compare import pages

urlpatterns = [
    path("studies/<slug:slug>/design/systems/drop/", pages.drop, name="study-drop-system")
]
