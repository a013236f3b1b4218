"""Each kind of study from a real corpus to its export, through the pages in Chromium."""

import csv
import io
import random
import zipfile

import httpx
from playwright.sync_api import expect

from tests.support import steps

PHONE = {"viewport": {"width": 390, "height": 750}, "has_touch": True}


def take_part(browser, link, answer, times):
    """Answer on a phone until the session ends, and return its completion code."""
    with browser.new_context(**PHONE) as phone:
        phone.set_default_timeout(steps.PATIENCE)
        page = phone.new_page()
        page.goto(link)
        page.locator("#agree").click()
        page.locator("#start").click()
        for number in range(times):
            page.locator("#options .option").first.wait_for()
            answer(page, number)
        expect(page.locator("#code")).not_to_be_empty(timeout=steps.PATIENCE)
        return page.locator("#code").inner_text()


def let_scripts_finish(installation, slug, choose):
    """Others join through the API, until there is no work for a newcomer."""
    with httpx.Client(base_url=f"{installation.url}/api/v1", timeout=120) as api:
        while (turn := api.post(f"/studies/{slug}/join/", json={"consent": True}).json())["trial"]:
            headers = {"Authorization": f"Bearer {turn['token']}"}
            while trial := turn["trial"]:
                answer = {"trial": trial["id"], "choice": choose(trial)}
                turn = api.post("/answers/", json=answer, headers=headers).raise_for_status().json()


def export(page):
    steps.tab(page, "Results", "Export and import")
    steps.click(page, "Export")
    link = page.get_by_role("region", name="Downloads").get_by_role("link").first
    link.wait_for(timeout=steps.PATIENCE)
    with page.expect_download() as download:
        link.click()
    with zipfile.ZipFile(download.value.path()) as package:
        name = next(name for name in package.namelist() if name.endswith("judgments.csv"))
        return list(csv.DictReader(io.StringIO(package.read(name).decode("utf-8-sig"))))


def gold_texts(page, installation, slug):
    url = f"{installation.url}/api/v1/studies/{slug}/gold/?page_size=1000"
    return {
        row["text"] for row in page.request.get(url).json()["results"] if row["label"] != "deviant"
    }


def test_forced_choice(installation, browser, page, corpus_text, tmp_path):
    installation.sign_up(page)
    steps.add_corpus(page, corpus_text)
    link = steps.launch_forced_choice(page, phrases=101, session_length=40)
    good = gold_texts(page, installation, "odd-phrases")
    steps.tab(page, "Collect")  # and it is never reloaded: what follows appears by itself
    expect(page.get_by_text("No answers yet")).to_be_visible()

    def best(options):
        """Right on gold; otherwise a mild taste for long phrases, and seeded caprice."""
        caprice = random.Random(str(options))
        appeal = [(phrase in good, len(phrase) + caprice.gauss(0, 8)) for phrase in options]
        return appeal.index(max(appeal))

    tapped = []

    def tap_or_press(phone, number):
        shown = phone.locator("#options .wording")
        if tapped:
            expect(shown).not_to_have_text(tapped[-1][:2])
        options = shown.all_inner_texts()
        side = best(options)
        tapped.append([*options, options[side]])
        phone.wait_for_timeout(400)  # sooner, the page takes it for the end of a double press
        if number % 2:
            phone.keyboard.press(str(side + 1))
        else:
            shown.nth(side).tap()

    assert take_part(browser, link, tap_or_press, 40)
    expect(page.locator("#latest-annotators")).to_contain_text("40", timeout=steps.PATIENCE)
    let_scripts_finish(installation, "odd-phrases", lambda trial: [best(trial["options"])])
    expect(page.get_by_text("Every item has its answers")).to_be_visible(timeout=steps.PATIENCE)
    expect(page.locator("#latest-annotators")).to_contain_text("100%")
    expect(page.locator("figure.chart svg")).to_have_count(2, timeout=steps.PATIENCE)

    steps.tab(page, "Results")
    expect(page.get_by_text("From 500 judgments")).to_be_visible(timeout=steps.PATIENCE)
    expect(page.locator("#table-1")).to_contain_text("Noun family size")
    expect(page.locator("#table-2")).to_contain_text("COSINE dil")
    expect(page.get_by_text("Interim")).to_have_count(0)

    rows = export(page)
    assert sum(row["gold"] == "false" for row in rows) == 500
    first = [row for row in rows if row["annotator"] == rows[0]["annotator"]]
    assert [[row["left"], row["right"], row["chosen"]] for row in first] == tapped
    assert all(row["response_ms"].isdigit() for row in first)
    assert installation.run("study", "results", "odd-phrases")["judgments"] == 500

    (more := tmp_path / "more.csv").write_text("My pairs\n\nLeft;Right\nnull;007\n")
    steps.tab(page, "Design")
    steps.upload(page, "Add pairs", more, "Added 1 pair")


def test_rank_two(installation, browser, page, corpus_text):
    installation.sign_up(page)
    steps.add_corpus(page, corpus_text)
    link = steps.launch_rank_two(page, session_length=12, overlap=4)
    good = gold_texts(page, installation, "similar-sentences")

    def best(source, options):
        def closeness(index):
            return options[index] in good, len(set(source.split()) & set(options[index].split()))

        return sorted(range(len(options)), key=closeness, reverse=True)[:2]

    ranked = []

    def rank(phone, number):
        shown = phone.locator("#options .wording")
        expect(phone.locator("#options [aria-pressed=true]")).to_have_count(0)
        source, options = phone.locator("#source").inner_text(), shown.all_inner_texts()
        first, second = best(source, options)
        ranked.append([source, options[first], options[second]])
        phone.wait_for_timeout(500)  # sooner, the page takes it for the end of a double tap
        shown.nth(first).tap()
        phone.keyboard.press(str(second + 1))
        phone.locator("#send").tap()

    assert take_part(browser, link, rank, 12)
    let_scripts_finish(installation, "similar-sentences", lambda t: best(t["source"], t["options"]))
    wanted = 4 * installation.run("study", "list")["studies"][0]["items"]
    steps.tab(page, "Results")
    expect(page.get_by_text(f"From {wanted} judgments")).to_be_visible(timeout=steps.PATIENCE)
    expect(page.locator("#live")).to_contain_text("COMPEXP")

    rows = export(page)
    assert sum(row["gold"] == "false" for row in rows) == wanted
    first = [row for row in rows if row["annotator"] == rows[0]["annotator"]]
    assert [[row["source"], row["first"], row["second"]] for row in first] == ranked
