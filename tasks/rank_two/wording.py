"""What annotators read in this task, unless the researcher changes it."""

_INSTRUCTIONS = """\
You will see one sentence, followed by several others. Choose the one **closest in meaning** to \
the first, and then the **next closest**.

Think about what the sentences mean, not about which words they share. Often none will be very \
close: still pick the best two.

You can change your choices until you send them."""

TEXTS = {
    "instructions": _INSTRUCTIONS,
    "question": "Which two are closest in meaning to this sentence?",
    "keys": "Keys: a number to choose or undo, Enter to send",
    "first_place": "Closest",
    "second_place": "Next closest",
    "need_both": "Choose the closest and the next closest first.",
}
PLACES = ("first_place", "second_place")  # the texts that name each pick, for a model as a judge
