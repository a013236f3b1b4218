CLICKS = [".option:nth-child(2)"]


def rows(texts):
    pairs = enumerate(zip(texts, [*texts[1:], texts[0]], strict=True))
    return [("left", "right", "Topic"), *((*pair, f"t{n % 3}") for n, pair in pairs)]


def choose(trial, chance):
    return [chance.randrange(2)]
