"""The addresses of a study's Ethics tab."""

from django.urls import include, path

from modeling.ethics import views

pages = [
    path("", views.ethics_page, name="study-ethics"),
    path("aims/", views.save_aims, name="study-aims"),
    path("departures/", views.departures, name="study-departures"),
    path("document/", views.document, name="study-ethics-document"),
    path("document/<int:number>/", views.document, name="study-ethics-document"),
    path("freeze/", views.freeze_document, name="study-freeze"),
    path("retention/", views.save_period, name="study-retention"),
    path("remove-ids/", views.remove_ids, name="study-remove-ids"),
]
urlpatterns = [path("studies/<slug:slug>/ethics/", include(pages))]
