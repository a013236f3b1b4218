"""The commands, listed here so that `--help` need not import them: some take seconds.

`study add-items` is the Click command `run` in server/cli/study_add_items.py. It returns a
dictionary, which --json prints as it is, and which the module's `describe` may put into words.
"""

COMMANDS = {
    "account invite": "Print a one-time link that makes an account",
    "account reset": "Print a one-time link that sets a new password, and end the account's tokens",
    "account token": "Make an API token for an account",
    "backup": "Save the whole installation to one file, even while it runs",
    "corpus add": "Read, tag and store a corpus; run it again to resume",
    "corpus list": "List the stored corpora",
    "corpus preview": "Show how files would be read, without storing them",
    "corpus remove": "Remove a corpus that no study uses, with its space",
    "doctor": "Check what a paid crowd needs: address, certificate, disk, workers, clock, backup",
    "fit": "Fit a mixed model, in lme4's notation, to any table",
    "https": "Run the HTTPS front of `serve --domain` alone",
    "phrases generate": "Sample adjective-noun phrases that never occur in a corpus",
    "phrases pool": "Pool phrases' shown and chosen counts into scores with intervals",
    "phrases score": "Compute every predictor for a list of phrases",
    "restore": "Fill an empty installation from a backup",
    "scheduler": "Run the scheduler alone",
    "sentences compare": "Compute BIGRAM, VECTORBAG and COMPEXP for pairs of texts",
    "sentences generate": "Choose source sentences and their candidates for a rank-two study",
    "sentences register": "Propose a register of lemmas, to edit and give to `sentences generate`",
    "serve": "Run the web server, workers and scheduler",
    "space build": "Build a corpus's semantic space, with its composition models",
    "space evaluate": "Compare a corpus's space with human similarity ratings or categories",
    "space export": "Write a corpus's space in word2vec text format",
    "space import": "Replace a corpus's space with vectors in word2vec text format",
    "study add-items": "Add phrases, pairs or candidate sets to a study, also while it collects",
    "study archive": "Save a whole study to one file, for another installation",
    "study close": "End a study's collection",
    "study create": "Make a study from a file of phrases, pairs or candidate sets",
    "study export": "Write a study's publishable data package",
    "study import": "Import judgments that were collected elsewhere",
    "study imports": "List the files of judgments that were imported into a study",
    "study list": "List the studies",
    "study model": "Save, change, show or delete your own mixed model of a study's answers",
    "study models": "List a study's own models, and the columns that they can use",
    "study open": "Open a study to annotators",
    "study pause": "Stop handing out a study's questions for now",
    "study plan": "Simulate a study's power, reliability, hours and cost at several sizes",
    "study report": "Write a study's methods, figures and tables as one HTML file",
    "study restore": "Make a study from an archive",
    "study results": "Analyse a study's answers as they stand",
    "study undo-import": "Remove the answers that an import added",
    "tunnel": "Run the annotators' temporary public address of `serve --tunnel` alone",
    "web": "Run the web server alone",
    "worker": "Run the Celery workers alone",
}
# These start without Django, and so sooner.
WITHOUT_DATABASE = {"corpus preview", "fit", "phrases pool"}
