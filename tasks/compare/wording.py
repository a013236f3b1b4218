"""What annotators read in this task, unless the researcher changes it."""

_INSTRUCTIONS = """\
You will see a prompt and two responses to it, A and B. Read both, and choose the **better** one.

Judge whether a response does what the prompt asks, and whether it is correct and clear. A longer \
response is not better for being longer. The two come in no special order."""

_DEBRIEF = """\
The responses came from different systems, and your answers help us to find out which of them \
people prefer. A few questions may have had an expected answer, to check the quality of the data."""

TEXTS = {
    "instructions": _INSTRUCTIONS,
    "debrief": _DEBRIEF,
    "question": "Which response to this prompt is better?",
    "keys": "Keys: the number on a button",
    "first_output": "Response A",
    "second_output": "Response B",
    "first_better": "A is better",
    "second_better": "B is better",
    "tie": "About the same",
    "empty_output": "This response is empty.",
}
