"""What a researcher does in the browser, one function a step.

`page` is signed in, and each step leaves it where the next one starts.
"""

from playwright.sync_api import expect

PATIENCE = 180_000  # milliseconds, for a job on a busy machine


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def tab(page, stage, name=None):
    """Go to a stage of the study, and then to one of its pages other than the first."""
    click(page.get_by_role("navigation", name="Study", exact=True), stage, "link")
    if name:
        click(page.get_by_role("navigation", name=stage, exact=True), name, "link")


def told(page, text):
    """Wait for the notice that a change or a job ends with, and fail at once on an error."""
    notice = page.get_by_role("status").filter(has_text=text)
    ended = notice.or_(page.locator(".notice.bad, .notice.error")).first
    ended.wait_for(timeout=PATIENCE)
    assert text in ended.inner_text()


def add_corpus(page, path, name="speeches"):
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Corpora").click()
    page.locator("a[href='/corpora/new/']").first.click()
    page.locator("[name=name]").fill(name)
    page.locator("[name=files]").set_input_files(path)
    click(page, "Upload and preview")
    click(page, "Build the corpus")
    page.wait_for_url(lambda url: "/preview/" not in url)
    expect(page.locator(".job progress")).to_have_count(0, timeout=PATIENCE)
    expect(page.locator(".notice.bad")).to_have_count(0)


def new_study(page, preset, title, corpus="speeches"):
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Studies").click()
    click(page, "New study", "link")
    page.get_by_label(preset).check()
    page.locator("[name=title]").fill(title)
    page.locator("[name=corpus]").select_option(corpus or "")
    click(page, "Create the study")
    page.wait_for_url("**/design/")
    return page.url.split("/")[-3]


def strike_first(page):
    """Strike out the first word, phrase or sentence on the page, and return its text."""
    entry = page.locator(".ticks label:has(input:enabled)").first
    text = entry.inner_text()
    entry.click()
    click(page, "Strike out")
    told(page, "Struck out 1")
    expect(page.locator(".ticks s").get_by_text(text, exact=True).first).to_be_visible()
    return text


def review_word_lists(page):
    click(page, "Word lists", "link")
    click(page, "List the words")
    told(page, "Listed")
    return strike_first(page)


def generate_phrases(page, count):
    click(page, "Generate phrases", "link")
    page.get_by_label("Number of phrases").fill(str(count))
    click(page, "Generate")
    told(page, f"Generated {count:,} phrases")


def review_register(page, extra="union"):
    click(page, "Register", "link")
    click(page, "Propose a register")
    told(page, "Proposed a register")
    words = page.get_by_label("Words", exact=True)
    words.fill(f"{words.input_value()}, {extra}")
    click(page, "Save the register")
    told(page, "Saved a register")


def make_candidate_sets(page, pool):
    click(page, "Make candidate sets", "link")
    page.get_by_label("Sentences in the pool").fill(str(pool))
    click(page, "Make the sets")
    told(page, "candidate sets from")


def upload(page, link, path, result="Added"):
    click(page, link, "link")
    page.get_by_label("File").set_input_files(path)
    click(page, "Preview")
    click(page, "Add these rows")
    told(page, result)


def approve_proposed_gold(page):
    tab(page, "Design", "Gold")
    click(page, "Propose gold")
    told(page, "Proposed")
    click(page, "Select all")
    click(page, "Approve")
    told(page, "Approved")


def change_settings(page, section, **values):
    tab(page, "Settings", section)
    for name, value in values.items():
        page.locator(f"[name={name}]").fill(str(value))
    click(page, "Save")
    told(page, "Changed")


def open_study(page):
    """Returns the annotators' link."""
    tab(page, "Launch")
    click(page, "Open the study")
    told(page, "Opened the study")
    return page.locator("#entry-link pre").inner_text()


def launch_forced_choice(page, title="Odd phrases", phrases=41, corpus="speeches", **collection):
    """From a corpus to an open study of `phrases` - 1 phrases with gold. Returns its link.

    `collection` are settings by field name, such as overlap or session_length.
    """
    new_study(page, "Forced choice, as in Vecchi et al.", title, corpus)
    review_word_lists(page)
    generate_phrases(page, phrases)
    strike_first(page)
    approve_proposed_gold(page)
    if collection:
        change_settings(page, "Collection", **collection)
    return open_study(page)


def launch_rank_two(page, title="Similar sentences", pool=80, corpus="speeches", **collection):
    """From a corpus to an open study of about `pool` / 2 sets with gold. Returns its link."""
    new_study(page, "Rank two, as in Washtell", title, corpus)
    review_register(page)
    make_candidate_sets(page, pool)
    strike_first(page)
    approve_proposed_gold(page)
    if collection:
        change_settings(page, "Collection", **collection)
    return open_study(page)
