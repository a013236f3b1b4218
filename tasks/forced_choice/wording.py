"""What annotators read in this task, unless the researcher changes it."""

_INSTRUCTIONS = """\
You will see two short phrases at a time. Choose the one that **makes more sense** to you.

Many phrases will be new to you. Ask yourself which is easier to imagine someone using, in any \
situation, literal or not. If both seem fine, or both seem odd, still pick the better one.

Go by your first impression. There is no need to look anything up."""

TEXTS = {
    "instructions": _INSTRUCTIONS,
    "question": "Which phrase makes more sense?",
    "keys": "Keys: 1 or ← for the left phrase, 2 or → for the right",
}
