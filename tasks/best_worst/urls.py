"""The addresses of the task's own pages, below that of a study."""

from django.urls import path

from experiments.pages.design import rebuild_button
from tasks.best_worst.pages import request_rebuild

urlpatterns = [
    path("design/tuples/rebuild/", rebuild_button(request_rebuild), name="study-rebuild-tuples")
]
