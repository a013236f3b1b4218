"""The address of a study's Plan tab."""

from django.urls import path

from modeling.planning.views import plan_page

urlpatterns = [path("studies/<slug:slug>/plan/", plan_page, name="study-plan")]
