"""Every task through the commands and the annotator's page, in Chromium, Firefox and WebKit."""

import csv
import re

import httpx
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from selenium.webdriver.common.by import By
from selenium.webdriver.support.expected_conditions import (
    element_to_be_clickable,
    text_to_be_present_in_element,
)
from selenium.webdriver.support.wait import WebDriverWait

from experiments.registry import all_tasks
from harness.installation import Installation
from tests.contract.conftest import PLAIN, each_task, sample_of, write_csv
from tests.judgments.test_page import begin, serve
from tests.support.other_browsers import firefox, webkit


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    """A server with an open study of each task, named as the task."""
    folder = tmp_path_factory.mktemp("contract")
    with Installation(folder / "home", DJANGO_SETTINGS_MODULE="tests.toy_task.settings") as site:
        for task in all_tasks():
            create(site, task, task, folder)
        serve(site)
        yield site


@pytest.fixture(scope="module", params=[firefox, webkit])
def other_browser(request):
    with request.param() as driver:
        yield driver


def create(site, task, slug, folder):
    sample, flags = sample_of(task), []
    for name, value in getattr(sample, "OPTIONS", {}).items():
        flag = f"--{'no-' * (value is False)}{name.replace('_', '-')}"
        flags += [flag] if isinstance(value, bool) else [flag, value]
    items = write_csv(folder / "items.csv", sample.rows(PLAIN))
    site.run("study", "create", slug, "--task", task, "--items", items, "--open", *flags)


@each_task
def test_a_person_answers_on_a_phone(site, page, task):
    page.set_viewport_size({"width": 320, "height": 640})
    page.emulate_media(reduced_motion="reduce")
    begin(page, f"{site.url}/s/{task}/")
    expect(page.locator("#trial")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    checked = Axe().run(page)
    assert not checked.violations_count, checked.generate_report()
    with page.expect_response("**/answers/") as stored:
        for selector in sample_of(task).CLICKS:
            page.locator(selector).click()
    assert stored.value.json()["answered"] == 1


@each_task
def test_a_person_answers_and_comes_back_in_another_browser(site, other_browser, task):
    def click(selector):
        wait.until(element_to_be_clickable((By.CSS_SELECTOR, selector))).click()

    def stored():
        kept = other_browser.execute_script("return Object.values(localStorage).join()")
        headers = {"Authorization": f"Bearer {re.search('[0-9a-f]{48}', kept)[0]}"}
        return httpx.get(f"{site.url}/api/v1/trial/", headers=headers).json()["answered"]

    wait = WebDriverWait(other_browser, 60, poll_frequency=0.05)
    other_browser.get(f"{site.url}/s/{task}/")
    other_browser.execute_script("localStorage.clear()")
    other_browser.refresh()
    click("#agree")
    click("#start")
    for count in 1, 2:
        for selector in sample_of(task).CLICKS:
            click(selector)
        wait.until(lambda _, count=count: stored() == count)
        other_browser.refresh()
    wait.until(text_to_be_present_in_element((By.ID, "count"), "2"))


def test_the_toy_task_goes_from_a_file_to_an_archive(site, page, tmp_path):
    create(site, "toy", "whole", tmp_path)
    begin(page, f"{site.url}/s/whole/")
    with page.expect_response("**/answers/"):
        page.keyboard.press("2")
    site.run("study", "archive", "whole", "--out", tmp_path / "toy.zip")
    site.run("study", "restore", tmp_path / "toy.zip", "--slug", "again")
    site.run("study", "export", "again", "--out", tmp_path / "export")
    with (tmp_path / "export" / "judgments.csv").open() as file:
        (row,) = csv.DictReader(file)
    assert row["verdict"] == "false" and row["Topic"] == f"t{PLAIN.index(row['statement']) % 3}"
