"""Tables as LaTeX: text stays text, and what TeX makes of them fits the page."""

import os
import random
import re
import shutil
import subprocess

import pytest

from jobs.run import Run
from modeling.latex import ENCODINGS, latex_table
from modeling.presentation import ResultTable, Section
from modeling.refitting import current_result
from modeling.task_interface import presenter
from tests.support.simulated import simulated_study

RUSSIAN = "Широкая электрификация южных губерний даст мощный толчок подъёму сельского хозяйства."
LONG_NAMES = [f"MULTILINGUAL_MINILM_WWM_L12_V{number}" for number in range(9)]


@pytest.fixture
def typeset(tmp_path):
    """Compile tables under the preamble that they ask for, and return the text of the pages."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Needs pdflatex and pdftotext.")

    def compile_all(sections, points=10):
        sources = [latex_table(section, "Simulated answers.") for section in sections]
        preamble = max(re.findall(r"^% Preamble: (.*)", "\n".join(sources), re.M), key=len)
        body = "\n\\clearpage\n".join(sources)
        (tmp_path / "paper.tex").write_text(
            f"\\documentclass[{points}pt]{{article}}{preamble}\n"
            f"\\begin{{document}}\n{body}\n\\end{{document}}",
            encoding="utf-8",
        )
        command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper"]
        subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
        log = (tmp_path / "paper.log").read_text(errors="replace")
        assert re.findall(r"^(?:!|Overfull|Missing char|.*Float too large).*", log, re.M) == []
        return subprocess.check_output(["pdftotext", "paper.pdf", "-"], cwd=tmp_path, text=True)

    return compile_all


def test_text_stays_text():
    table = ResultTable(["Name", "χ²"], [["[50%]\n\\input{x} & a_b--c", "−1.5"]])
    latex = latex_table(Section("key", "Odd $names", table=table))
    assert r"{[}50\%] \textbackslash{}input\{x\} \& a\_b-{}-c & $-$1.5 \\" in latex
    assert r"\caption{Odd \$names.}" in latex


@pytest.mark.parametrize(
    ("text", "needs"),
    [("plain", "{booktabs}\n"), ("żółć", "[T1]"), ("café ёж", "[T2A]"), ("שלום", "LuaLaTeX")],
)
def test_a_comment_names_what_the_preamble_needs(text, needs):
    assert needs in latex_table(Section("key", "Title", table=ResultTable(["Text"], [[text]])))


@pytest.mark.django_db
@pytest.mark.parametrize("task", ["forced-choice", "rank-two"])
def test_a_studys_tables_fit(typeset, task):
    study, _ = simulated_study(task)
    sections = presenter(study).sections(current_result(Run(), study).analysis)
    tables = [section.table for section in sections if section.table]
    printed = typeset(sections)
    assert len(tables) >= 2
    for number in (cell for table in tables for row in table.rows for cell in row):
        assert not re.fullmatch(r"[\d.,]+", number) or number in printed


@pytest.mark.parametrize("points", [10, 12])
def test_long_names_many_methods_and_sentences_fit(typeset, points):
    chance = random.Random(points)

    def sentence():
        words = "an unremarkable counterrevolutionary WOMAN saw 100% of it".split()  # noqa: SIM905
        return " ".join(chance.choices(words, k=chance.randint(2, 60)))

    examples = [[name, sentence(), sentence(), "w" * 90, "5 of 12"] for name in LONG_NAMES]
    levels = [["High (67%–100%)", "First choices", "1,200", *["12.34 (100%)"] * 9]] * 6
    numbers = ["1,250,000", "−12,345.6", "−0.00123 to −0.00101", "< 0.0001", "< 0.0001"]
    contrasts = [[f"{a} over {b}", *numbers] for a in LONG_NAMES[:4] for b in LONG_NAMES]
    tables = [
        ResultTable(["Method", "Source", "Rejected", "Favourite", "Firsts"], examples, 4),
        ResultTable(["Agreement", "Votes", "Sources", *LONG_NAMES], levels, 2),
        ResultTable(["Comparison", "Answers", "logLik", "95% interval", "p", "Holm p"], contrasts),
        ResultTable(["Source", "Candidate"], [[sentence(), "word " * 2000]], 2),
    ]
    note = f"In all: {', '.join(LONG_NAMES)}."
    sections = [Section(f"t{n}", "Title", note, table=table) for n, table in enumerate(tables)]
    printed = typeset(sections, points)
    assert printed.count("12.34") == 54
    assert printed.count("1,250,000") == 36
    assert set(re.findall(r"Table (\d+):", printed)) == {"1", "2", "3", "4"}


def test_cyrillic_fits(typeset):
    rows = [["МОЙ_МЕТОД", RUSSIAN, RUSSIAN.upper(), "«Ґанок» — café №1", "3 of 5"]] * 4
    table = ResultTable(["Method", "Source", "Rejected", "Favourite", "Firsts"], rows, 4)
    assert typeset([Section("ru", "Unanimous rejections", table=table)]).count("3 of 5") == 4


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_an_encoding_has_every_letter_that_it_is_named_for(typeset, encoding):
    letters = " ".join(filter(ENCODINGS[encoding].fullmatch, map(chr, range(33, 0x2200))))
    section = Section("all", "Letters", letters, table=ResultTable(["Letters"], [["below"]]))
    assert f"[{encoding}]" in latex_table(section)
    assert "below" in typeset([section])
