"""Every address of the site: those of each area and task, the API's and the health check."""

from django.urls import include, path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularAPIView

from experiments.registry import all_tasks
from server.health import health

AREAS = [
    "accounts",
    "jobs",
    "corpora",
    "corpora.spaces",
    "corpora.sentences",
    "experiments",
    "judgments",
    "judgments.monitor",
    "exchange",
    "modeling",
    "modeling.ethics",
    "modeling.own_models",
    "modeling.planning",
]
TASKS = [task.name for task in all_tasks().values() if "urls" in task]
OF_A_STUDY = "studies/<slug:slug>/"

urlpatterns = [
    # The annotator API comes first: it takes nearly all the traffic.
    path("api/v1/", include("judgments.api")),
    *(path("api/v1/", include(f"{area}.api")) for area in AREAS if area != "judgments"),
    *(path(f"api/v1/{OF_A_STUDY}", include(f"{task}.api")) for task in TASKS),
    *(path("", include(f"{area}.urls")) for area in AREAS),
    *(path(OF_A_STUDY, include(f"{task}.urls")) for task in TASKS),
    path("", include("judgments.prolific.urls")),
    path("", include("common.urls")),
    path("api/v1/schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path("api/", TemplateView.as_view(template_name="common/api.html"), name="api-reference"),
    path("health/", health, name="health"),
]

handler400 = "common.errors.bad_request"
handler403 = "common.errors.forbidden"
handler404 = "common.errors.not_found"
handler500 = "common.errors.server_error"
