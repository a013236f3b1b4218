"""The addresses of the pages about a corpus's space."""

from django.urls import include, path

from corpora.spaces import phrase_views, views

pages = [
    path("space/", views.space, name="corpus-space"),
    path("space/import/", views.import_space, name="corpus-space-import"),
    path("space/export/", views.export_space, name="corpus-space-export"),
    path("space/download/", views.download_space, name="corpus-space-download"),
    path("quality/", views.quality, name="corpus-quality"),
    path("quality/<slug:key>/remove/", views.remove_evaluation, name="corpus-quality-remove"),
    path("phrase/", phrase_views.phrase, name="corpus-phrase"),
    path("phrase/scored/<slug:token>/", phrase_views.download_scored, name="corpus-scored"),
    path("phrase/scores/<slug:key>/train/", phrase_views.train, name="corpus-scores-train"),
    path(
        "phrase/scores/<slug:key>/remove/", phrase_views.remove_scores, name="corpus-scores-remove"
    ),
]
urlpatterns = [path("corpora/<slug:name>/", include(pages))]
