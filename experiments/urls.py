from django.urls import include, path

from experiments.design.uploads import UPLOAD_KINDS
from experiments.pages import design, gold, launch, settings, studies
from tasks.forced_choice import pages
from tasks.rank_two import pages

_uploads = [
    path(
        "gold/upload/" if kind == "gold" else f"design/upload/{kind}/",
        design.upload,
        {"kind": kind},
        f"study-upload-{kind}",
    )
    for kind in UPLOAD_KINDS
]
_settings = [
    path(
        "settings/" if name == "general" else f"settings/{name}/",
        settings.settings,
        {"name": name},
        settings.page_name(name),
    )
    for name in settings.SECTIONS
]
_of_a_study = [
    path("design/", design.design, name="study-design"),
    path("design/generate/", design.generate, name="study-generate"),
    path("design/review/", design.review, name="study-review"),
    path("design/clear/", design.clear, name="study-clear"),
    path("design/download/", design.download, name="study-materials"),
    path("design/rebuild/", pages.rebuild, name="study-rebuild"),
    path("design/words/", pages.word_lists, name="study-words"),
    path("design/words/strike/", pages.strike_words, name="study-strike-words"),
    path("design/sensitive/", pages.sensitive, name="study-sensitive"),
    path("design/predictors/remove/", pages.drop_predictor, name="study-remove-predictor"),
    path("design/pool/", pages.pool, name="study-pool"),
    path("design/register/", pages.register, name="study-register"),
    path("design/methods/remove/", pages.drop_method, name="study-remove-method"),
    *_uploads,
    path("gold/", gold.gold, name="study-gold"),
    path("gold/propose/", gold.propose, name="study-propose-gold"),
    path("gold/review/", gold.review, name="study-review-gold"),
    *_settings,
    path("settings/clone/", studies.clone, name="study-clone"),
    path("settings/delete/", studies.delete, name="study-delete"),
    path("launch/", launch.launch, name="study-launch"),
    path("launch/state/", launch.change_state, name="study-state"),
]

urlpatterns = [
    path("", studies.study_list, name="study-list"),
    path("new-study/", studies.new, name="study-new"),
    path("studies/<slug:slug>/", include(_of_a_study)),
]
