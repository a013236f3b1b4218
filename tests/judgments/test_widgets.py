"""Slips of the finger and small screens do not change what is asked or answered."""

import pytest
from playwright.sync_api import expect

from harness.installation import Installation
from tests.judgments.test_page import begin, options, serve, stored
from tests.tasks.best_worst.conftest import by_number

STUDIES = """
from tests.support.crowd import *
from tasks.rank_two.sentences.candidates import add_sets
from phraselab.design.candidate_sets import CandidateSet
open_study("keys", pairs=60)
open_study("long", pairs=[("unconstitutional telecommunications", "red idea")])
study = create_study(slug="ranks", task="rank-two")
options = [f"Candidate number {i} is here." for i in range(4)]
add_sets(study=study, sets=[CandidateSet("Source.", options, [["m"]] * 4)])
set_to(study, "open")
from tests.tasks.best_worst.conftest import made
made(slug="ends", gold=True, state="open", protocol={"practice_trials": 1, "gold_rate": 0})
"""
LINES_OF_EACH_WORD = """(part) => [...part.textContent.matchAll(/\\S+/g)].map((word) => {
    const range = new Range();
    range.setStart(part.firstChild, word.index);
    range.setEnd(part.firstChild, word.index + word[0].length);
    return range.getClientRects().length;
})"""


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("widgets") / "home") as installation:
        installation.run("study", "list")
        installation.python(STUDIES)
        serve(installation)
        yield installation


@pytest.mark.parametrize("key", ["1", "Enter", " "])
def test_a_double_key_press_answers_one_pair(site, page, key):
    page.clock.install()
    begin(page, f"{site.url}/s/keys/")
    with page.expect_response("**/answers/"):  # newcomers hold only one trial
        page.locator(".option").last.click()
    page.locator(".option").first.click(trial=True)
    page.locator(".option").first.focus()
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 10)
    for wait_ms in 0, 120, 900:
        page.clock.run_for(wait_ms)
        page.keyboard.press(key)
    page.clock.resume()
    expect(page.locator("#count")).to_have_text("3 answered")


def test_enter_on_a_third_candidate_chooses_it(site, page):
    begin(page, f"{site.url}/s/ranks/")
    shown = options(page)
    for index in 0, 1, 3:
        page.locator(".option").nth(index).press("Enter")
    expect(page.locator(".option").nth(3)).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("Enter")
    expect(page.locator("#code")).to_be_visible()
    ((_, texts, choice),) = stored(site, "ranks")
    assert [texts[index] for index in choice] == [shown[0], shown[3]]


def test_best_and_worst_by_keys_and_by_buttons_after_changes_of_mind(site, page):
    begin(page, f"{site.url}/s/ends/")
    best, worst = by_number({"options": (shown := options(page))})
    for key in worst + 1, best + 1, "Enter":  # both ends, the wrong way round
        page.keyboard.press(str(key))
    expect(page.locator("#verdict")).to_contain_text(f"Best: {shown[best]} · Worst: {shown[worst]}")
    page.locator("#onward").click()
    expect(page.locator("#feedback")).to_be_hidden()
    shown = options(page)
    for end, index in ("Best", 0), ("Worst", 0), ("Best", 1), ("Best", 3):
        page.get_by_role("button", name=f"{end} {shown[index]}", exact=True).click()
    with page.expect_response("**/answers/"):
        page.keyboard.press("Enter")
    expect(page.locator("#count")).to_have_text("1 answered")
    ((_, texts, choice),) = stored(site, "ends")
    assert [texts[index] for index in choice] == [shown[3], shown[0]]


def test_long_words_stay_whole_on_a_phone_and_both_sides_look_alike(site, page):
    page.set_viewport_size({"width": 320, "height": 640})
    begin(page, f"{site.url}/s/long/")
    parts = page.locator(".wording").all()
    assert [part.evaluate(LINES_OF_EACH_WORD) for part in parts] == [[1, 1], [1, 1]]
    (size,) = {part.evaluate("(part) => getComputedStyle(part).fontSize") for part in parts}
    assert float(size.removesuffix("px")) >= 12
