from django.urls import path

from modeling.surprisal.views import surprisal_page

urlpatterns = [
    path("studies/<slug:slug>/results/surprisal/", surprisal_page, name="study-surprisal")
]
