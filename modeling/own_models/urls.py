"""The addresses of a study's own models."""

from django.urls import include, path

from modeling.own_models import views

pages = [
    path("", views.new_model, name="own-models"),
    path("<int:model_id>/", views.model_page, name="own-model"),
    path("<int:model_id>/fit/", views.fit_again, name="own-model-fit"),
    path("<int:model_id>/delete/", views.delete, name="own-model-delete"),
]
urlpatterns = [path("studies/<slug:slug>/results/models/", include(pages))]
