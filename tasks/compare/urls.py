"""The addresses of the task's own pages, below that of a study."""

from django.urls import path

from experiments.pages.design import removal_button
from tasks.compare.outputs import drop_system

urlpatterns = [path("design/systems/drop/", removal_button(drop_system), name="study-drop-system")]
