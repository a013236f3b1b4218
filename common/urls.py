"""The addresses that charts need."""

from django.urls import path

from common import views

urlpatterns = [
    path("charts/file/", views.chart_file, name="chart-file"),
    path("charts/vega.js", views.chart_library, name="chart-library"),
]
