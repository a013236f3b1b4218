"""A part of a page that redraws itself, with the dashboard's own scripts."""

from itertools import count

from django.contrib.staticfiles import finders
from playwright.sync_api import expect

PART = """<div id="live" hx-get="/" hx-trigger="refit" hx-select="#live" hx-swap="outerHTML">
<p id="version">{}</p>
<details><summary>Notes</summary>one</details>
<section id="table"><details open><summary>Script</summary>two</details><input></section>
</div>"""


def test_what_was_opened_typed_and_focused_outlives_each_refit(page):
    parts = map(PART.format, count())
    page.route("**", lambda route: route.fulfill(body=next(parts), content_type="text/html"))
    page.goto("http://127.0.0.1/")
    for script in ("django_htmx/htmx-2.min.js", "js/redrawing.js"):
        page.add_script_tag(path=finders.find(script))
    page.evaluate("htmx.process(document.body)")

    def refit():
        before = page.locator("#version").inner_text()
        page.locator("#live").dispatch_event("refit")
        expect(page.locator("#version")).not_to_have_text(before)
        expect(page.locator(".htmx-added, .htmx-settling")).to_have_count(0)

    page.get_by_text("Script").click()
    page.get_by_text("Notes").click()
    refit()
    assert page.locator("details").evaluate_all("all => all.map(d => d.open)") == [True, False]
    expect(page.get_by_text("Notes")).to_be_focused()

    page.locator("input").fill("ac")
    page.keyboard.press("ArrowLeft")
    refit()
    refit()
    page.keyboard.type("b")
    expect(page.locator("input")).to_have_value("abc")
