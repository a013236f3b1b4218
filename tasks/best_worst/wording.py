"""What annotators read in this task, unless the researcher changes it."""

_INSTRUCTIONS = """\
You will see a few texts at a time, under a question. Mark the text at **each end**: the one that \
fits the question most, and the one that fits it least.

Compare them only with each other. If two seem equal, go with your first impression.

You can change your marks until you send them."""

_DEBRIEF = """\
Your answers help us to place these texts on a scale. A few questions may have had an expected \
answer, to check the quality of the data."""

TEXTS = {
    "instructions": _INSTRUCTIONS,
    "debrief": _DEBRIEF,
    "question": "Which is the best, and which is the worst?",
    "best": "Best",
    "worst": "Worst",
    "keys": "Keys: a number for {best}, another for {worst}, the same again to undo, Enter to send",
    "need_both": "Mark one text as {best} and another as {worst} first.",
}
PLACES = ("best", "worst")  # the texts that name each pick, for a model as a judge
