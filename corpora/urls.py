"""The addresses of the corpus pages."""

from django.urls import path

from corpora import views

urlpatterns = [
    path("corpora/", views.corpus_list, name="corpus-list"),
    path("corpora/new/", views.new, name="corpus-new"),
    path("corpora/<slug:name>/", views.detail, name="corpus-detail"),
    path("corpora/<slug:name>/preview/", views.preview, name="corpus-preview"),
    path("corpora/<slug:name>/remove/", views.remove, name="corpus-remove"),
]
