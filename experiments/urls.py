"""The addresses of the pages that make, design and launch a study."""

from django.urls import include, path

from experiments.design.uploads import upload_kinds
from experiments.pages import design, gold, launch, settings, studies

_uploads = [
    path(
        "gold/upload/" if kind == "gold" else f"design/upload/{kind}/",
        design.upload,
        {"kind": kind},
        f"study-upload-{kind}",
    )
    for kind in upload_kinds()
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
