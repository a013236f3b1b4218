"""The commands that the docs show are run, and their links lead somewhere."""

import random
import re
import shlex
import shutil
from pathlib import Path

import pytest

from server.commands import COMMANDS
from tests.support.simulated import NOUNS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ADJECTIVES = ["free", "strong", "federal", "local", "young", "private", "nuclear", "poor"]
THINGS = ["tax", "school", "budget", "peace", "family", "energy", "law", "child", "job", "war"]


def shown_commands(page):
    blocks = re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL)
    lines = "\n".join(blocks).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[2:] for line in lines if line.startswith("$ ./run ")]


def write_examples(folder, corpus_text):
    chance = random.Random(1)
    phrases = [f"{adjective} {thing}" for adjective in ADJECTIVES for thing in THINGS]
    wins = {phrase: chance.randint(0, 10) for phrase in phrases}
    pairs = [chance.sample(phrases, 2) for _ in range(600)]
    files = {
        "phrases.csv": ["phrase", *phrases],
        "gold.csv": [
            "phrase,label",
            *(f"small {noun},acceptable" for noun in NOUNS),
            *(f"fiscal {noun},deviant" for noun in NOUNS),
        ],
        "counts.csv": [
            "phrase,shown,chosen,score",
            *(f"{p},10,{w},{w / 10}" for p, w in wins.items()),
        ],
        "outputs.csv": [
            "prompt,system,text",
            *(f"Describe {t},{a},{a} {t}" for t in THINGS for a in ADJECTIVES[:4]),
        ],
        "newcomer.csv": ["prompt,system,text", *(f"Describe {t},new,new {t}" for t in THINGS)],
        "comparisons.csv": [
            "prompt,worker,left,right,winner",
            *(f"{t},w{n},a,b,{w}" for t in THINGS for n, w in enumerate(["left", "tie"])),
        ],
        "pairs.csv": ["left,right", *map(",".join, pairs[:20])],
        "similarity.tsv": [
            f"{a}\t{b}\t{chance.random():.2f}" for a in THINGS for b in THINGS if a < b
        ],
        "answers.csv": [
            "yes,length,person,item",
            *(f"{chance.randint(0, 1)},{i % 7},p{p},i{i}" for p in range(20) for i in range(20)),
        ],
        "judgments.csv": [
            "annotator,left,right,chosen",
            *(f"p{n % 9},{a},{b},{chance.choice([a, b])}" for n, (a, b) in enumerate(pairs)),
        ],
    }
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")
    shutil.copy(corpus_text, folder / "corpus.txt")


@pytest.mark.parametrize("page", [p for p in PAGES if shown_commands(p)], ids=lambda p: p.name)
def test_the_commands_on_a_page_work(page, offline, corpus_text, tmp_path):
    write_examples(tmp_path, corpus_text)
    commands = shown_commands(page)
    if any("speeches" in c for c in commands) and ["corpus", "add", "speeches"] not in [
        c[:3] for c in commands
    ]:
        offline.run("corpus", "add", "speeches", corpus_text)
    for command in commands:
        done = offline.attempt(*command, cwd=tmp_path)
        assert done.returncode == 0, (command, done.stderr)


def test_every_command_is_in_the_manual():
    manual = (ROOT / "docs" / "commands.md").read_text()
    assert [name for name in COMMANDS if f"`{name}" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_library_examples_run(corpus_text, tmp_path, monkeypatch):
    write_examples(tmp_path, corpus_text)
    monkeypatch.chdir(tmp_path)
    manual, names = (ROOT / "docs" / "library.md").read_text(), {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, names)
    assert names["model"].converged
