"""The addresses of the task's own pages, below that of a study."""

from django.urls import path

from experiments.pages.design import removal_button
from tasks.rank_two import pages
from tasks.rank_two.sentences.own_methods import remove_method

urlpatterns = [
    path("design/pool/", pages.pool, name="study-pool"),
    path("design/register/", pages.register, name="study-register"),
    path("design/methods/remove/", removal_button(remove_method), name="study-remove-method"),
]
