TEXTS = {
    "instructions": "Say whether each statement is true.",
    "question": "Is this true?",
    "keys": "Keys: 1, 2 or 3",
}
