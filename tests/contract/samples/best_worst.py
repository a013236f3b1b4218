CLICKS = ["#best-2", "#worst-0", "#send"]


def rows(texts):
    return [("text", "Topic"), *((text, f"t{n % 3}") for n, text in enumerate(texts))]


def choose(trial, chance):
    return chance.sample(range(len(trial["options"])), 2)
