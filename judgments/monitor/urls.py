"""The addresses of the pages about a study's people, items and pay."""

from django.urls import include, path

from judgments.monitor import views
from judgments.monitor.payment_views import ledger_file, payments_page

pages = [
    path("annotators/", views.annotator_list, name="study-annotators"),
    path("annotators/gold/", views.gold_page, name="study-gold-health"),
    path("annotators/payments/", payments_page, name="study-payments"),
    path("annotators/payments/ledger.csv", ledger_file, name="study-ledger"),
    path("annotators/<int:annotator_id>/", views.annotator_page, name="study-annotator"),
    path("annotators/<int:annotator_id>/decide/", views.decide, name="annotator-decide"),
    path("annotators/<int:annotator_id>/erase/", views.erase_annotator, name="annotator-erase"),
    path("items/", views.item_list, name="study-items"),
    path("items/<int:item_id>/", views.item_page, name="study-item"),
]
urlpatterns = [path("studies/<slug:slug>/", include(pages))]
