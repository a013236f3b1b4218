def rows(texts):
    return [("text", "Topic"), *((text, f"t{n % 3}") for n, text in enumerate(texts))]


def choose(trial, chance):
    return chance.sample(range(len(trial["options"])), 2)


def answer(page):
    page.get_by_role("button", name="Best").nth(2).click()
    page.get_by_role("button", name="Worst").first.click()
    page.get_by_role("button", name="Send").click()
