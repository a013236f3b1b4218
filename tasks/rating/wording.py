"""What annotators read in this task, unless the researcher changes it."""

_INSTRUCTIONS = """\
You will read short texts, one at a time, and **rate each on a scale**.

Go by your first impression as a speaker of the language, not by rules that you learned at school. \
Use the whole scale, and rate each text by itself."""

_DEBRIEF = """\
Your ratings help us to find out how people judge words and sentences. Other people may have seen \
slightly different versions of the same texts. A few texts may have had an expected rating, to \
check the quality of the data."""

TEXTS = {
    "instructions": _INSTRUCTIONS,
    "debrief": _DEBRIEF,
    "question": "Does this sound natural?",
    "keys": "Keys: a number, or the arrows and Enter",
    "keys_without_numbers": "Keys: the arrows and Enter",
    "slider_unset": "No rating yet",
    "need_rating": "Give a rating first.",
    "comment": "Comment",
    "expected_range": "{low} to {high}",
}

# The labels of a scale that the researcher has not labelled.
ENDS = ("Very unnatural", "Very natural")
NO_AND_YES = ("No", "Yes")
