from django.urls import path

from tasks.forced_choice.surprisal.views import surprisal_page

urlpatterns = [
    path("studies/<slug:slug>/results/surprisal/", surprisal_page, name="study-surprisal")
]
