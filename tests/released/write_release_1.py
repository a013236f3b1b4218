"""How release-1.tar.xz was written. It runs only in a checkout of that release, 84112df:

    python write_release_1.py EMPTY_FOLDER

Every text and answer in it is generated here; no person took part.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

ADJECTIVES = "red quiet old bitter narrow warm heavy small wet bright cold rich".split()  # noqa: SIM905
NOUNS = "onion law river garden window road tax piano horse letter idea table".split()  # noqa: SIM905
VERBS = ["saw", "found", "wanted", "followed", "described", "remembered"]
PHRASES = [f"{adjective} {noun}" for adjective in ADJECTIVES[:6] for noun in NOUNS[:6]]
STUDIES = ("phrases", "sentences", "pairs")
chance = random.Random(1)


def command(*words):
    subprocess.run([sys.executable, "-m", "server", *map(str, words)], check=True)


def table(name, *lines):
    Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return name


def sentence():
    def phrase():
        noun = chance.randrange(len(NOUNS))
        return f"{ADJECTIVES[(noun + chance.randrange(7)) % len(ADJECTIVES)]} {NOUNS[noun]}"

    return f"The {phrase()} {chance.choice(VERBS)} a {phrase()}."


def create_studies():
    command("corpus", "add", "tiny", table("corpus.txt", *(sentence() for _ in range(1500))))
    command("space", "build", "tiny", "--dimensions", 6)
    gold = [f"good {noun},acceptable\nodd {noun},deviant" for noun in NOUNS]
    command(
        *("study", "create", "phrases", "--task", "forced-choice", "--corpus", "tiny"),
        *("--items", table("phrases.csv", "phrase", *PHRASES), "--per-side", 3),
        *("--gold", table("gold.csv", "phrase,label", *gold), "--session-length", 20, "--open"),
    )
    methods = ["bigram", "vectorbag", "compexp", "random"]
    sets = [f"{s},{sentence()},{m}" for s in [sentence() for _ in range(12)] for m in methods]
    command(
        *("study", "create", "sentences", "--task", "rank-two", "--corpus", "tiny", "--open"),
        *("--items", table("sets.csv", "source,candidate,methods", *sets)),
    )
    pairs = [("null", "红色 汽车"), ("-ing form", "null"), ("שלום", "=1+1"), ("NA", "007")]
    command(
        *("study", "create", "pairs", "--task", "forced-choice", "--overlap", 4, "--open"),
        *("--items", table("pairs.csv", "left,right", *map(",".join, pairs))),
    )
    rows = [f"w{n},{left},{right},{left}" for n in (1, 2) for left, right in pairs]
    command("study", "import", "pairs", table("earlier.csv", "worker,left,right,chosen", *rows))


def collect():
    """Returns the secrets that the tests need to carry on as these people."""
    from django.contrib.auth.models import User

    from accounts.teams import log_change
    from accounts.tokens import issue_token
    from experiments.models import Study
    from experiments.protocol import Protocol
    from jobs.perform import perform
    from jobs.queue import claim_next
    from judgments.erasure import erase
    from judgments.payments import mark_paid
    from judgments.quality.exclusion import exclude
    from modeling.planning.plans import checked_assumptions, request_plan
    from tests.support.crowd import Person, careful

    user = User.objects.create_superuser("researcher", password="correct horse battery")
    Study.objects.update(pay_per_answer="0.025")
    Protocol.objects.filter(study__slug="phrases").update(platform="prolific")
    phrases, sentences, pairs = (Study.objects.get(slug=slug) for slug in STUDIES)
    log_change(phrases.team, user, "Changed the pay")

    def worker(name, answers):
        entry = {"PROLIFIC_PID": name, "STUDY_ID": "study", "SESSION_ID": f"session-{name}"}
        person = Person(phrases, entry=entry)
        known = ("good", "odd")

        def choose(trial):
            return (
                careful(trial) if trial["options"][0].startswith(known) else [chance.randrange(2)]
            )

        person.work(answers, choose)
        return person

    paid, _, excluded = (worker(name, 20) for name in ("paid", "unpaid", "excluded"))
    mark_paid(study=phrases, answers={paid.row.pk: 20}, user=user)
    exclude(annotator=excluded.row, reason="Wrote that they had guessed", user=user)
    worker("left", 7).post("finish")
    worker("withdrew", 3).post("withdraw")
    erase(annotator=worker("erased", 2).row, user=user)
    midway = worker("midway", 8)
    for _ in range(4):
        Person(sentences).work(12, lambda _: chance.sample(range(4), 2))
    Person(pairs).work(4, lambda _: [0])
    request_plan(study=phrases, assumptions=checked_assumptions(phrases, {}), user=user)
    while job := claim_next():
        perform(job, beat=False)
    return {
        "api_token": issue_token(user=user, name="Scripts")[1],
        "midway": {"token": midway.token, "trial": midway.trial},
    }


def leave_a_job_waiting():
    from django.contrib.auth.models import User

    from experiments.models import Study
    from modeling.freshness import request_refit

    request_refit(Study.objects.get(slug="sentences"), User.objects.get())


def main(folder):
    os.chdir(folder)
    os.environ |= {"PHRASELAB_HOME": "home", "DJANGO_SETTINGS_MODULE": "server.settings"}
    create_studies()

    import django
    from django.db import connection
    from django.test.utils import setup_test_environment

    django.setup()
    setup_test_environment()
    Path("secrets.json").write_text(json.dumps(collect()))
    for slug in STUDIES:
        command("study", "export", slug, "--out", f"exports/{slug}", "--refit")
        command("study", "archive", slug, "--out", f"{slug}.zip")
    command("space", "export", "tiny", "--out", "exports/vectors.txt")
    leave_a_job_waiting()
    connection.close()
    command("backup", "backup.zip")
    shutil.rmtree("home/run")
    kept = ["home", "exports", "secrets.json", "backup.zip", *(f"{slug}.zip" for slug in STUDIES)]
    with tarfile.open("release-1.tar.xz", "w:xz") as file:
        for name in kept:
            file.add(name)


if __name__ == "__main__":
    main(sys.argv[1])
