"""The addresses of the task's own pages."""

from django.urls import include, path

from tasks.rating import pages
from tasks.rating.breakdown import breakdown_page

_of_a_study = [
    path("design/set/", pages.set_page, name="study-set"),
    path("design/blocks/", pages.save_blocks, name="study-blocks"),
    path("design/lists/", pages.lists, name="study-lists"),
    path("design/rated-texts/", pages.texts, name="study-rated-texts"),
    *(
        path(f"results/{by}/", breakdown_page, {"by": by}, f"study-by-{by}")
        for by in ("items", "participants")
    ),
]
urlpatterns = [path("studies/<slug:slug>/", include(_of_a_study))]
