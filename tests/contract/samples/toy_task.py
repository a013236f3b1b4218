CLICKS = [".option:nth-child(3)"]


def rows(texts):
    return [("statement", "Topic"), *((text, f"t{n % 3}") for n, text in enumerate(texts))]


def choose(trial, chance):
    return [chance.randrange(3)]
