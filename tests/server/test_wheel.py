"""The wheel, unpacked away from the checkout, serves pages and static files."""

import zipfile
from pathlib import Path

import httpx
import pytest
from hatchling.builders.wheel import WheelBuilder


@pytest.mark.cold
def test_the_wheel_does_the_same_job(offline, tmp_path, monkeypatch):
    [wheel] = WheelBuilder(str(Path(__file__).parents[2])).build(
        directory=str(tmp_path), versions=["standard"]
    )
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    monkeypatch.chdir(tmp_path)
    offline.env["PYTHONPATH"] = str(tmp_path / "site")
    offline.start()
    where = offline.python("from django.conf import settings; print(settings.STATICFILES_DIRS[0])")
    assert where.strip() == str(tmp_path / "site" / "server" / "static")
    assert "Sign in" in httpx.get(f"{offline.url}/sign-in/").text
    assert ".masthead" in httpx.get(f"{offline.url}/static/css/workbench.css").text
    german = "from experiments.languages import translated; print(translated('Send', 'de'))"
    assert offline.python(german).strip() == "Senden"
