"""The address of the annotator's page."""

from django.urls import path

from judgments import views

urlpatterns = [path("s/<slug:slug>/", views.annotate, name="annotate")]
