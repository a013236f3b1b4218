def rows(texts):
    return [("statement", "Topic"), *((text, f"t{n % 3}") for n, text in enumerate(texts))]


def choose(trial, chance):
    return [chance.randrange(3)]


def answer(page):
    page.get_by_role("button", name="unclear").click()
