"""The addresses of the task's own pages, below that of a study."""

from django.urls import path

from tasks.rating import pages
from tasks.rating.breakdown import breakdown_page

urlpatterns = [
    path("design/set/", pages.set_page, name="study-set"),
    path("design/blocks/", pages.save_blocks, name="study-blocks"),
    path("design/lists/", pages.lists, name="study-lists"),
    path("design/rated-texts/", pages.texts, name="study-rated-texts"),
    *(
        path(f"results/{by}/", breakdown_page, {"by": by}, f"study-by-{by}")
        for by in ("items", "participants")
    ),
]
