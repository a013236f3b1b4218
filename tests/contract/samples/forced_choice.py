def rows(texts):
    pairs = enumerate(zip(texts, [*texts[1:], texts[0]], strict=True))
    return [("left", "right", "Topic"), *((*pair, f"t{n % 3}") for n, pair in pairs)]


def choose(trial, chance):
    return [chance.randrange(2)]


def answer(page):
    page.locator(".option").last.click()
