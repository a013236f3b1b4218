"""The token, and calls that meet paging, errors and silence."""

import logging
import zipfile
from urllib.parse import urlsplit

import pytest

from exchange.archive.writing import archive_study
from judgments.prolific import tokens
from judgments.prolific.client import ProlificClient, ProlificDoubt, ProlificRefusal
from judgments.prolific.models import ProlificToken
from server.backup import back_up
from server.home import secret_key
from tests.support.prolific import TOKEN

PAGE = "/account/prolific/"


def test_without_the_mock_nothing_is_called(settings):
    assert urlsplit(settings.PROLIFIC_API).netloc == "127.0.0.1:0"


def test_lists_are_read_to_their_end_through_429s_and_silence(prolific, impatient):
    prolific.fail("projects", 429, "silence", 502)
    with ProlificClient(TOKEN) as api:
        assert list(api.each("workspaces/lab/projects/")) == prolific.projects
        prolific.fail("users", *[429] * 5)
        with pytest.raises(ProlificDoubt, match="429"):
            api.get("users/me/")
    assert prolific.count("users") == 4


def test_both_shapes_of_error_name_their_cause(prolific):
    with ProlificClient(TOKEN) as api:
        for _ in range(2):
            with pytest.raises(ProlificRefusal, match=r"\(400\): name: This field is required\."):
                api.send("POST", "studies/", json={"reward": 1})
    assert len(prolific.calls) == 2


@pytest.mark.parametrize("wrong", ["not-the-real-token", "two words here", "jeton-écrit"])
def test_a_wrong_token_is_neither_kept_nor_shown(prolific, signed_in, wrong):
    page = signed_in.post(PAGE, {"token": wrong}).text
    assert "errorlist" in page and wrong not in page
    assert not ProlificToken.objects.exists()


def test_the_token_is_never_shown_logged_archived_or_backed_up(
    lab, signed_in, researcher, settings, caplog, tmp_path
):
    caplog.set_level(logging.DEBUG)
    settings.PROLIFIC_KEY = secret_key(settings.PHRASELAB_HOME, "prolific-key")
    assert not tokens.has_token(researcher)  # as after restoring a backup
    seen = signed_in.post(PAGE, {"token": f" {TOKEN}\n"}, follow=True).text
    assert tokens.has_token(researcher)
    lab.publish().worker("ann")
    seen += signed_in.get("/studies/crowd/launch/prolific/").text + caplog.text
    archive_study(study=lab.study, path=tmp_path / "archive.zip")
    back_up(path=tmp_path / "backup.zip")
    for path in tmp_path.glob("*.zip"):
        with zipfile.ZipFile(path) as file:
            seen += b"".join(map(file.read, file.namelist())).decode()
    assert ProlificToken.objects.get().sealed in seen
    assert TOKEN not in seen and settings.PROLIFIC_KEY not in seen
    signed_in.post(PAGE, {"remove": ""})
    assert not ProlificToken.objects.exists()
