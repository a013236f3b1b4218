CLICKS = [".option:nth-child(3)", ".option:nth-child(1)", "#send"]


def rows(texts):
    methods = ("bigram", "vectorbag", "random")
    table = [("source", "candidate", "methods", "Topic")]
    for n, source in enumerate(texts):
        table += [(source, texts[n - k], name, f"t{n % 3}") for k, name in enumerate(methods, 1)]
    return table


def choose(trial, chance):
    return chance.sample(range(len(trial["options"])), 2)
