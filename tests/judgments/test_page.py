"""The annotator's page in Chromium."""

import csv
import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from harness.installation import Installation

AWKWARD = [
    ("null", "NA"), ("nan", "true"), ("007", "红色 汽车"), ("מכונית אדומה", 'say "so", <b>'),
    ("two\nlines", "it's & co"),
]  # fmt: skip
STUDIES = f"""
from tests.support.crowd import *
from tasks.rank_two.sentences.candidates import add_sets
from phraselab.design.candidate_sets import CandidateSet
open_study("words", pairs={AWKWARD!r}, fixed_sides=True)
open_study("drops", pairs=5, fixed_sides=True)
open_study("restart", pairs=5)
open_study("regrets", pairs=9)
open_study("tabs", pairs=40, session_length=3, platform="prolific", completed_code="TABSCODE",
    fixed_sides=True)
open_study("waits", pairs=1, fixed_sides=True)
open_study("door", gold=20, practice_trials=1, quiz_trials=1, native_languages="he",
    countries="IL", demographics="גיל | 1 | 2", language="he", translate=False, right_to_left=True,
    texts=dict(question="איזה ביטוי הגיוני יותר?", agree="מסכים"))
study = create_study(slug="ranks", task="rank-two")
options = [f"Candidate number {{i}} is here." for i in range(8)]
add_sets(study=study, sets=[CandidateSet(f"Source {{i}}.", options, [["m"]] * 8) for i in "ab"])
set_to(study, "open")
"""
expect.set_options(timeout=60_000)


def serve(site):
    site.serve("web", "--processes", 1)


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("page") / "home") as installation:
        installation.run("study", "list")
        installation.python(STUDIES)
        serve(installation)
        yield installation


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def begin(page, url):
    page.goto(url)
    press(page, "I agree to take part")
    with page.expect_response("**/trial/*") as leased:
        press(page, "Start")
    leased.value.finished()
    page.wait_for_timeout(100)


def options(page):
    expect(page.locator("#trial")).to_be_visible()
    return page.locator(".wording").all_text_contents()


def choose(page, key):
    """Read the pair first: the same key again at once would be taken for a double press."""
    shown = options(page)
    page.wait_for_timeout(360)
    page.keyboard.press(key)
    return shown


def answer_first(page, key):
    """Only the reply to a person's first answer brings trials ahead."""
    shown = choose(page, key)
    options(page)
    return shown


def check_accessible(page):
    page.emulate_media(reduced_motion="reduce")
    page.wait_for_function("() => !document.getAnimations().length")
    assert Axe().run(page).response["violations"] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def stored(site, slug):
    query = f"Answer.objects.filter(study__slug='{slug}').order_by('pk')"
    fields = "'annotator__platform_id', 'item__options', 'choice'"
    code = f"from judgments.models import *; import json; print(json.dumps([*{query}.values_list({fields})]))"  # noqa: E501
    return json.loads(site.python(code))


def test_awkward_words_pass_unchanged_through_a_light_private_page(site, page, tmp_path):
    responses = []
    page.on("response", lambda response: responses.append(response))
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{site.url}/s/words/")
    expect(page.locator("#consent")).to_be_visible()
    assert sum(len(response.body()) for response in responses) < 60_000
    assert "default-src 'none'" in responses[0].headers["content-security-policy"]
    check_accessible(page)
    press(page, "I agree to take part")
    press(page, "Start")
    shown = []
    for key in "1", "ArrowRight", "2", "ArrowLeft", "1":
        shown.append(tuple(options(page)))
        if len(shown) == 1:
            check_accessible(page)
            expect(page.locator("#announcer")).to_contain_text(shown[0][1])
        choose(page, key)
    expect(page.locator("#code")).not_to_be_empty()
    check_accessible(page)
    assert sorted(shown) == sorted(AWKWARD)
    assert all(response.url.startswith(site.url) for response in responses)
    assert page.context.cookies() == []
    site.run("study", "export", "words", "--out", tmp_path / "out")
    with (tmp_path / "out" / "judgments.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["left"], row["right"], row["chosen"]) for row in csv.DictReader(file)]
    assert rows == [(*pair, pair[side]) for pair, side in zip(shown, (0, 1, 1, 0, 0), strict=True)]


def test_work_goes_on_offline_and_the_code_waits_for_the_last_save(site, page):
    begin(page, f"{site.url}/s/drops/")
    shown = [answer_first(page, "2")]
    page.context.set_offline(True)
    for _ in range(4):
        shown.append(options(page))
        page.locator(".option").last.click()
    expect(page.locator("#notice")).to_contain_text("No connection")
    expect(page.locator("#message")).to_contain_text("Saving your answers")
    expect(page.locator("#code")).to_be_empty()

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/answers/", lose_the_reply, times=2)
    page.context.set_offline(False)
    expect(page.locator("#code")).to_be_visible()
    assert stored(site, "drops") == [["", pair, [1]] for pair in shown]


def test_answers_outlive_the_tab_and_a_server_restart(site, page):
    begin(page, f"{site.url}/s/restart/")
    answer_first(page, "1")
    site.stop()
    for key in "1", "2":
        page.keyboard.press(key)
    third = options(page)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("about:blank")
    serve(site)
    page.goto(f"{site.url}/s/restart/")
    assert options(page) == third
    expect(page.locator("#count")).to_have_text("3 answered")
    assert len(stored(site, "restart")) == 3


def test_a_withdrawal_confirmed_offline_outlives_the_tab(site, page):
    begin(page, f"{site.url}/s/regrets/")
    answer_first(page, "1")
    page.context.set_offline(True)
    press(page, "Your data")
    press(page, "Withdraw my answers")
    page.locator("#confirm-yes").click()
    expect(page.locator("#notice")).to_contain_text("when you next open it")
    site.stop()  # or a last try might get through as the tab goes
    page.close()
    page.context.set_offline(False)
    page = page.context.new_page()
    serve(site)
    assert len(stored(site, "regrets")) == 1
    page.goto(f"{site.url}/s/regrets/")
    expect(page.locator("#exit")).to_contain_text("You have withdrawn")
    assert stored(site, "regrets") == []


def test_reloads_tabs_and_browsers_keep_each_answer_with_its_person(site, page, browser):
    link = f"{site.url}/s/tabs/?PROLIFIC_PID={{0}}&STUDY_ID=s&SESSION_ID=of-{{0}}".format
    begin(page, link("ann"))
    other = page.context.new_page()
    begin(other, link("bob"))
    anns, bobs = options(page), options(other)
    page.reload()
    assert options(page) == anns
    page.goto(f"{site.url}/health/")
    page.go_back()
    assert options(page) == anns
    page.locator(".option").first.dblclick()
    with other.expect_response("**/answers/"):
        other.keyboard.press("2")
    expect(page.locator("#count")).to_have_text("1 of 3")
    assert sorted(stored(site, "tabs")) == [["ann", anns, [0]], ["bob", bobs, [1]]]

    with browser.new_context() as context:
        elsewhere = context.new_page()
        elsewhere.goto(f"{site.url}/s/tabs/?PROLIFIC_PID=ann")
        expect(elsewhere.locator("#message")).to_contain_text("another browser")
        elsewhere.goto(link("ann"))
        press(elsewhere, "Start")
        for _ in range(2):
            options(elsewhere)
            elsewhere.wait_for_timeout(400)  # sooner would be a double press
            elsewhere.keyboard.press("1")
        expect(elsewhere.locator("#code")).to_have_text("TABSCODE")
    page.keyboard.press("2")  # a stale tab, on a trial answered elsewhere
    expect(page.get_by_role("link", name="Return to Prolific")).to_be_visible()
    assert [choice for person, _, choice in stored(site, "tabs") if person == "ann"] == [[0]] * 3
    expect(other.locator("#code")).to_be_empty()


def test_a_newcomer_without_storage_waits_and_gets_what_another_erases(site, page, browser):
    begin(page, f"{site.url}/s/waits/")
    pair = options(page)
    with browser.new_context() as context:
        context.add_init_script(
            "Object.defineProperty(window, 'localStorage', {get() { throw new Error('denied') }})"
        )
        newcomer = context.new_page()
        newcomer.goto(f"{site.url}/s/waits/")
        press(newcomer, "I agree to take part")
        expect(newcomer.locator("#message")).to_contain_text("Please wait")
        press(page, "Your data")
        check_accessible(page)
        press(page, "Erase all my data")
        page.locator("#confirm-yes").click()
        expect(page.locator("#exit")).to_contain_text("Your data is erased")
        press(newcomer, "Start")
        assert options(newcomer) == pair
        newcomer.keyboard.press("1")
        expect(newcomer.locator("#code")).to_be_visible()


def test_screening_practice_and_quiz_in_a_right_to_left_study(site, page):
    page.emulate_media(color_scheme="dark")
    page.goto(f"{site.url}/s/door/?PROLIFIC_PID=x")
    press(page, "I do not agree")
    expect(page.locator("#exit")).to_contain_text("Nothing about you was stored")
    page.reload()
    press(page, "מסכים")
    page.get_by_label("native language").select_option(label="עברית")
    page.get_by_label("Which country").select_option("IL")
    check_accessible(page)
    press(page, "Continue")
    press(page, "Start")
    expect(page.locator("html")).to_have_attribute("dir", "rtl")
    left, right = (option.bounding_box()["x"] for option in page.locator(".option").all())
    assert left < right
    page.locator(".option", has_text="bad").click()
    expect(page.locator("#verdict")).to_contain_text("We expected: good")
    check_accessible(page)
    page.keyboard.press("Enter")
    expect(page.locator("#reminder")).to_contain_text("makes more sense")
    page.locator(".option", has_text="good").click()
    expect(page.locator("#phase")).to_be_hidden()
    expect(page.locator("#question")).to_be_visible()


def test_rank_two_needs_two_places_which_can_be_changed(site, page):
    page.set_viewport_size({"width": 360, "height": 700})
    begin(page, f"{site.url}/s/ranks/")
    shown = options(page)
    for key in "3", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#hint")).to_contain_text("Choose the closest")
    for key in "5", "3", "8":
        page.keyboard.press(key)
    expect(page.locator("[aria-pressed=true]")).to_have_count(2)
    check_accessible(page)
    page.keyboard.press("Enter")
    expect(page.locator("#source")).to_be_focused()
    press(page, "Stop here")
    page.locator("#confirm-yes").click()
    expect(page.locator("#code")).to_be_visible()
    ((_, texts, choice),) = stored(site, "ranks")
    assert [texts[index] for index in choice] == [shown[7], shown[4]]
