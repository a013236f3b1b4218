"""The rating page in Chromium, and lists dealt by a server of several processes."""

import json
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from harness.installation import Installation
from tests.judgments.test_page import begin, press

STUDIES = """
import pathlib, tempfile
from tasks.rating.choosing import set_block_instructions
from tests.tasks.rating.materials import *
folder = pathlib.Path(tempfile.mkdtemp(dir="{}"))
cells = dict(context="Before.", question="Who?", choices="Al|Bo")
marked = fillers(2, text="A *b*\\n<img src=x> **c**", **cells)
rating_study(marked, folder, "marked", comments=True)
rating_study(fillers(2), folder, "twice", scale="1-3", questions="Likely? | no | maybe | yes")
rating_study(fillers(2), folder, "slider", scale="slider")
rating_study(fillers(2), folder, "rtl", scale="-3 to 3", protocol=dict(right_to_left=True))
blocks = experiment(block="1", items=2) + experiment("y", block="2", items=2)
blocks += fillers(1, "practice", expected="yes")
study = rating_study(blocks, folder, "blocks", scale="yes-no")
set_block_instructions(study=study, instructions={{"2": "Now for **more**."}})
rating_study(experiment(conditions="abcd") + fillers(), folder, "rush", participants=12)
"""
STORED = """
import json
from judgments.models import Answer
answers = Answer.objects.filter(study__slug="{}").order_by("pk")
print(json.dumps(list(answers.values_list("choice", "details"))))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rating")
    with Installation(folder / "home") as installation:
        installation.run("study", "list")
        installation.python(STUDIES.format(folder))
        installation.serve("web", "--processes", 3)
        yield installation


@pytest.fixture(autouse=True)
def calm(request):
    """Without animation, colours are final when their contrast is checked."""
    if "page" in request.fixturenames:
        request.getfixturevalue("page").emulate_media(reduced_motion="reduce")


def sent(page, act):
    """The body of the answer that `act` sends, once the server has taken it."""
    with page.expect_response("**/answers/") as reply:
        act()
    assert reply.value.ok
    return json.loads(reply.value.request.post_data)


def accessible(page):
    checked = Axe().run(page)
    assert not checked.violations_count, checked.generate_report()


def test_emphasis_is_shown_and_a_comment_and_a_question_follow_the_rating(site, page):
    begin(page, f"{site.url}/s/marked/")
    assert (
        page.locator("#source span").inner_html()
        == "A <em>b</em>\n&lt;img src=x&gt; <strong>c</strong>"
    )
    expect(page.locator("#context")).to_have_text("Before.")
    page.keyboard.press("6")
    page.get_by_label("Comment").press_sequentially("2 odd")
    accessible(page)
    press(page, "Send")
    expect(page.locator("#source")).to_be_hidden()
    page.wait_for_timeout(400)
    body = sent(page, lambda: page.keyboard.press("2"))
    assert (body["choice"], body["details"]) == ([5], {"comment": "2 odd", "answer": "Bo"})
    expect(page.get_by_label("Comment")).to_have_value("")
    expect(page.locator("[aria-pressed=true]")).to_have_count(0)


def test_a_further_question_has_its_own_labels_and_outlasts_a_double_press(site, page):
    page.clock.install()
    begin(page, f"{site.url}/s/twice/")
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 10)
    for key in "3", "2":
        page.keyboard.press(key)
    expect(page.locator("#question")).to_have_text("Likely?")
    page.clock.run_for(500)
    page.clock.resume()
    body = sent(page, page.get_by_role("button", name="1 no").click)
    assert (body["choice"], body["details"]) == ([2], {"rating2": "1"})
    expect(page.get_by_role("button", name="Very natural")).to_be_visible()


def test_a_slider_starts_unset_and_its_middle_can_be_chosen(site, page):
    begin(page, f"{site.url}/s/slider/")
    page.keyboard.press("Enter")
    expect(page.locator("#announcer")).to_have_text("Give a rating first.")
    accessible(page)
    page.locator("#slider").click()
    assert sent(page, lambda: press(page, "Send"))["choice"] == [50]
    expect(page.locator("#slider")).to_have_attribute("aria-valuetext", "No rating yet")
    page.keyboard.press("ArrowRight")
    assert sent(page, lambda: page.keyboard.press("Enter"))["choice"] == [51]


def test_right_to_left_the_scale_and_the_arrows_turn_round(site, page):
    page.set_viewport_size({"width": 320, "height": 600})
    begin(page, f"{site.url}/s/rtl/")
    lowest, *_, highest = (option.bounding_box() for option in page.locator(".option").all())
    assert highest["x"] >= 0 and lowest["x"] + lowest["width"] <= 320 and lowest["width"] >= 38
    assert lowest["x"] > highest["x"] and lowest["y"] == highest["y"]
    for key in "3", "ArrowLeft", "ArrowLeft":
        page.keyboard.press(key)
    assert sent(page, lambda: page.keyboard.press("Enter"))["choice"] == [4]


def test_practice_a_blocks_instructions_and_answers_given_offline(site, page):
    begin(page, f"{site.url}/s/blocks/")
    press(page, "No")
    expect(page.locator("#verdict")).to_have_text("Not quite. We expected: Yes")
    press(page, "Continue")
    expect(page.locator("#source")).to_contain_text("x")
    sent(page, lambda: press(page, "Yes"))
    expect(page.locator("#count")).to_have_text("1 of 4")
    page.context.set_offline(True)
    press(page, "No")
    expect(page.get_by_text("Now for more.")).to_be_visible()
    press(page, "Continue")
    for label in "Yes", "No":
        expect(page.locator("#source")).to_contain_text("y")
        press(page, label)
    page.context.set_offline(False)
    expect(page.locator("#code")).to_be_visible()
    stored = json.loads(site.python(STORED.format("blocks")))
    assert stored == [[[choice], None] for choice in (1, 0, 1, 0)]


def test_a_rush_of_people_of_whom_some_quit_fills_every_list_equally(site):
    def take_part(seed):
        """The conditions that this person saw by item, if they finished."""
        chance, seen = random.Random(seed), []
        with httpx.Client(base_url=f"{site.url}/api/v1/", timeout=60) as api:
            reply = api.post("studies/rush/join/", json={"consent": True}).json()
            api.headers["Authorization"] = f"Bearer {reply['token'] or 'none'}"
            quits_after = chance.randrange(8) if seed % 3 == 0 else None
            while reply["status"] in ("working", "wait"):
                if not (trial := reply["trial"]):
                    time.sleep(0.05)
                    reply = api.get("trial/").json()
                elif len(seen) == quits_after:
                    reply = api.post("finish/").json()
                else:
                    seen.append(trial["source"])
                    reply = api.post("answers/", json={"trial": trial["id"], "choice": [3]}).json()
        return frozenset(seen) if len(seen) == 8 else None

    with ThreadPoolExecutor(16) as crowd:
        finished = Counter(filter(None, crowd.map(take_part, range(26))))
    assert list(finished.values()) == [3, 3, 3, 3]
