CLICKS = ["#options button:last-child"]


def rows(texts):
    table = [("prompt", "system", "text", "Topic")]
    for n in range(8):
        table += [
            (texts[n], f"secret{k}", texts[(3 * n + k + 1) % 24], f"t{n % 3}") for k in range(3)
        ]
    return table


def choose(trial, chance):
    return chance.choice([[0], [1], []])
