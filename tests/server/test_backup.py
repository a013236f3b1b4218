import os

import httpx

from harness.installation import Installation

JUDGMENTS = "worker,left,right,chosen\nw1,null,红色 汽车,null\nw2,-ing form,null,null\n"
STATE = """
from django.apps import apps
from django.conf import settings
for model in apps.get_models():
    label = model._meta.app_label
    if label in ("experiments", "judgments", "corpora", "auth") and model.__name__ != "Stimulus":
        print(sorted(map(repr, model.objects.order_by("pk").values_list())))
print(settings.SECRET_KEY)
"""


def files(home):
    return {p.relative_to(home): p.read_bytes() for p in home.glob("corpora/*/*/**/*.*")}


def test_a_live_installation_comes_back_on_either_database(offline, tmp_path):
    (tmp_path / "old.csv").write_text(JUDGMENTS, encoding="utf-8")
    (tmp_path / "text.txt").write_text("The red car stopped. A big dog barked. " * 9)
    (tmp_path / "pairs.csv").write_text(
        "left,right\n" + "".join(f"a {n},b {n}\n" for n in range(30))
    )
    offline.run("corpus", "add", "tiny", tmp_path / "text.txt")
    offline.run("study", "import", "old", tmp_path / "old.csv", "--task", "forced-choice")
    items = ("--items", tmp_path / "pairs.csv")
    offline.run("study", "create", "live", "--task", "forced-choice", *items, "--open")
    backup = tmp_path / "backup.zip"

    def answer(installation, token, trial):
        reply = httpx.post(
            f"{installation.url}/api/v1/answers/",
            json={"trial": trial["id"], "choice": [0]},
            headers={"Authorization": f"Bearer {token}"},
            timeout=60,
        )
        return reply.raise_for_status().json()["trial"]

    offline.start()
    join = f"{offline.url}/api/v1/studies/live/join/"
    joined = httpx.post(join, json={"consent": True}, timeout=60).json()
    trial = answer(offline, joined["token"], joined["trial"])
    summary = offline.run("backup", backup)
    offline.stop()
    assert (summary["studies"], summary["corpora"], summary["judgments"]) == (2, 1, 3)
    assert backup.stat().st_mode & 0o077 == 0
    refused = offline.attempt("restore", backup)
    assert refused.returncode and "This installation has data" in refused.stderr

    # On PostgreSQL the backup goes by way of SQLite, so that both directions are covered.
    if os.environ.get("DATABASE_URL"):
        with Installation(tmp_path / "between", DATABASE_URL="", REDIS_URL="") as between:
            between.run("restore", backup)
            between.run("backup", "--out", backup)
    with Installation(tmp_path / "restored") as restored:
        (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:5000])
        assert "cut.zip is damaged" in restored.attempt("restore", tmp_path / "cut.zip").stderr
        assert restored.run("restore", backup) == summary
        assert files(restored.home) == files(offline.home) != {}
        assert restored.python(STATE) == offline.python(STATE)
        answer(restored.start(), joined["token"], trial)  # the annotator carries on
        exported = restored.run("study", "export", "live", "--out", tmp_path / "out", "--no-refit")
        assert exported["judgments"] == 2
