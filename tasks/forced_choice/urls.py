"""The addresses of the task's own pages."""

from django.urls import include, path

from tasks.forced_choice import pages
from tasks.forced_choice.phrases.scores import phrase_page
from tasks.forced_choice.surprisal.views import surprisal_page

_of_a_study = [
    path("design/rebuild/", pages.rebuild, name="study-rebuild"),
    path("design/words/", pages.word_lists, name="study-words"),
    path("design/words/strike/", pages.strike_words, name="study-strike-words"),
    path("design/sensitive/", pages.sensitive, name="study-sensitive"),
    path("design/predictors/remove/", pages.drop_predictor, name="study-remove-predictor"),
    path("items/phrases/<int:phrase_id>/", phrase_page, name="study-phrase"),
    path("results/surprisal/", surprisal_page, name="study-surprisal"),
]
urlpatterns = [path("studies/<slug:slug>/", include(_of_a_study))]
