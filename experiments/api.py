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
    path("phrases/generate/", design.GeneratePhrases.as_view()),
    path("pairs/rebuild/", design.RebuildPairs.as_view()),
    path("words/", design.Words.as_view()),
    path("words/generate/", design.ListWords.as_view()),
    path("words/review/", design.ReviewWords.as_view()),
    path("sensitive-words/", design.SensitiveWords.as_view()),
    path("predictors/", design.Predictors.as_view()),
    path("register/", design.Register.as_view()),
    path("register/propose/", design.ProposeRegister.as_view()),
    path("sets/generate/", design.GenerateSets.as_view()),
    path("sets/agreement/", design.Agreement.as_view()),
    path("methods/", design.Methods.as_view()),
    path("gold/", design.GoldRows.as_view()),
    path("gold/propose/", design.ProposeGold.as_view()),
    path("gold/review/", design.ReviewGold.as_view()),
]

urlpatterns = [
    path("studies/", studies.Studies.as_view()),
    path("studies/<slug:slug>/", include(_of_a_study)),
]
