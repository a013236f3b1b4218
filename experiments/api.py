"""The API's addresses for studies and their design. The views are in `endpoints`."""

from django.urls import include, path

from experiments.endpoints import design, studies

_of_a_study = [
    path("", studies.OneStudy.as_view()),
    path("clone/", studies.Clone.as_view()),
    path("protocol/", studies.StudyProtocol.as_view()),
    path("wording/", studies.Wording.as_view()),
    path("consent-versions/", studies.ConsentVersions.as_view()),
    path("launch/", studies.Launch.as_view()),
    path("uploads/", design.Uploads.as_view()),
    path("stimuli/", design.Stimuli.as_view()),
    path("stimuli/review/", design.ReviewStimuli.as_view()),
    path("stimuli/clear/", design.ClearStimuli.as_view()),
    path("gold/", design.GoldRows.as_view()),
    path("gold/propose/", design.ProposeGold.as_view()),
    path("gold/review/", design.ReviewGold.as_view()),
]

urlpatterns = [
    path("studies/", studies.Studies.as_view()),
    path("studies/<slug:slug>/", include(_of_a_study)),
]
