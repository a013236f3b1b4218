"""The addresses of a corpus's Sentences tab."""

from django.urls import path

from corpora.sentences import views

urlpatterns = [
    path("corpora/<slug:name>/sentences/", views.compare, name="corpus-sentences"),
    path("corpora/<slug:name>/sentences/index/", views.index, name="corpus-sentence-index"),
]
