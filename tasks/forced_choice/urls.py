"""The addresses of the task's own pages, below that of a study."""

from django.urls import path

from experiments.pages.design import rebuild_button, removal_button
from tasks.forced_choice import pages
from tasks.forced_choice.phrases.predictors import remove_predictor
from tasks.forced_choice.phrases.requests import rebuild
from tasks.forced_choice.phrases.scores import phrase_page
from tasks.forced_choice.surprisal.views import surprisal_page

urlpatterns = [
    path("design/rebuild/", rebuild_button(rebuild), name="study-rebuild"),
    path("design/words/", pages.word_lists, name="study-words"),
    path("design/words/strike/", pages.strike_words, name="study-strike-words"),
    path("design/sensitive/", pages.sensitive, name="study-sensitive"),
    path(
        "design/predictors/remove/", removal_button(remove_predictor), name="study-remove-predictor"
    ),
    path("items/phrases/<int:phrase_id>/", phrase_page, name="study-phrase"),
    path("results/surprisal/", surprisal_page, name="study-surprisal"),
]
