"""Every task through the commands and the annotator's page, on a phone."""

import csv

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from harness.installation import Installation
from tests.contract.conftest import PLAIN, each_task, sample_of, write_csv
from tests.judgments.test_page import begin, serve


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    home = tmp_path_factory.mktemp("contract") / "home"
    with Installation(home, DJANGO_SETTINGS_MODULE="tests.toy_task.settings") as installation:
        installation.run("study", "list")
        installation.log.touch()
        serve(installation)
        yield installation


def create(site, task, slug, folder):
    sample, flags = sample_of(task), []
    for name, value in getattr(sample, "OPTIONS", {}).items():
        flag = f"--{'no-' * (value is False)}{name.replace('_', '-')}"
        flags += [flag] if isinstance(value, bool) else [flag, value]
    items = write_csv(folder / "items.csv", sample.rows(PLAIN))
    site.run("study", "create", slug, "--task", task, "--items", items, "--open", *flags)


@each_task
def test_a_person_answers_on_a_phone(site, page, task, tmp_path):
    create(site, task, task, tmp_path)
    page.set_viewport_size({"width": 320, "height": 640})
    page.emulate_media(reduced_motion="reduce")
    begin(page, f"{site.url}/s/{task}/")
    expect(page.locator("#trial")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    checked = Axe().run(page)
    assert not checked.violations_count, checked.generate_report()
    with page.expect_response("**/answers/") as stored:
        sample_of(task).answer(page)
    assert stored.value.json()["answered"] == 1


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
