"""The addresses for exporting, importing and restoring."""

from django.urls import path

from exchange import views

urlpatterns = [
    path("restore/", views.restore, name="study-restore"),
    path("studies/<slug:slug>/files/", views.files, name="study-files"),
    path("studies/<slug:slug>/files/export/", views.export, name="study-export"),
    path("studies/<slug:slug>/files/imports/<int:number>/", views.one_import, name="study-import"),
    path("studies/<slug:slug>/files/<str:name>", views.download, name="study-download"),
]
