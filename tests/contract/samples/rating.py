CLICKS = [".option:nth-child(5)"]


def rows(texts):
    """Half of the texts are an experiment in two conditions, and half are fillers."""
    half = len(texts) // 4 * 2
    targets = [("verbs", n // 2 + 1, "ab"[n % 2]) for n in range(half)]
    names = targets + [("fillers", n + 1, "") for n in range(len(texts) - half)]
    table = [(*name, texts[n], f"t{n % 3}") for n, name in enumerate(names)]
    return [("set", "item", "condition", "text", "Topic"), *table]


def choose(trial, chance):
    return [chance.randrange(len(trial["options"]))]
