"""A section's table as LaTeX that needs only booktabs and fits the page of `article`."""

import re
import unicodedata

from modeling.latex_layout import GAP, TablePiece, lay_out, lines, pieces, width
from modeling.presentation import Section

REPLACEMENTS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",  # at the start of a row it would be read as an option to \\
    "*": "{*}",
    "|": r"\textbar{}",
    "<": "$<$",
    ">": "$>$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "−": "$-$",
    "–": "--",
    "±": r"$\pm$",
    "×": r"$\times$",
    "χ": r"$\chi$",
    "κ": r"$\kappa$",
    "ρ": r"$\rho$",
    "Δ": r"$\Delta$",
    "²": "$^2$",
}
# What pdfLaTeX can set with each font encoding, beside ASCII.
_PUNCTUATION = "‘’“”„«»—…°§£€¡¿"
ENCODINGS = {
    "T1": re.compile(f"[ -~\n{_PUNCTUATION}‚À-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-ž]*"),
    "T2A": re.compile(f"[ -~\n{_PUNCTUATION}№À-ÏÑ-Ýß-ïñ-ýÿЁ-ЌЎ-яё-ќўџҐґ]*"),
}


def escape(text: str) -> str:
    """The text on one line, such that LaTeX prints it and obeys none of it."""
    text = re.sub(r"[\s\x00-\x1f\x7f]+", " ", unicodedata.normalize("NFC", text))
    parts = re.split("(?<=-)(?=-)", text)  # kept apart, since two hyphens would make a dash
    return "{}".join(part.translate(str.maketrans(REPLACEMENTS)) for part in parts)  # type: ignore[arg-type]


def latex_table(section: Section, caveat: str = "") -> str:
    """One float, or several under one number. A comment first says what the preamble needs."""
    if (table := section.table) is None:
        return ""
    note = " ".join([section.note, *section.warnings]).strip()
    parts, source = lay_out(table, note), []
    for part in parts:
        first, last = part is parts[0], part is parts[-1]
        caption = f"{section.title}{'' if first else ' (continued)'}"
        caption = f"{caption}{'' if caption.endswith('?') else '.'} {caveat}".strip()
        source += [
            r"\begin{table}[htbp]" + ("" if first else r"\addtocounter{table}{-1}"),
            rf"\caption{{{escape(caption)}}}" + (rf"\label{{tab:{section.key}}}" if first else ""),
            rf"\smallskip\centering\{part.size}\setlength{{\tabcolsep}}{{{GAP / 2}em}}",
            *_tabular(part),
        ]
        if last and note:
            source.append(rf"\par\smallskip\footnotesize\raggedright {_breakable(note, 35)}\par")
        source.append(r"\end{table}")
    text = "\n".join(source)
    return f"{_preamble(text)}\n{text}"


def _preamble(source: str) -> str:
    needs = r"% Preamble: \usepackage{booktabs}"
    if source.isascii():
        return needs
    for encoding, letters in ENCODINGS.items():
        if letters.fullmatch(source):
            return rf"{needs} \usepackage[{encoding}]{{fontenc}}"
    return (
        rf"{needs} \usepackage{{fontspec}}"
        "\n% Compile with LuaLaTeX or XeLaTeX, and choose a font that has these letters."
    )


def _tabular(part: TablePiece) -> list[str]:
    table = part.table
    # A column of text that is narrower than its longest cell wraps; numbers never do.
    wraps = [
        index < table.text_columns and any(width(cell) > room for cell in column)
        for index, (room, *column) in enumerate(
            zip(part.widths, table.columns, *table.rows, strict=True)
        )
    ]
    sides = ["l" if index < table.text_columns else "r" for index in range(len(wraps))]
    columns = list(zip(sides, part.widths, wraps, strict=True))
    layout = "".join(f"p{{{room:.2f}em}}" if wrap else side for side, room, wrap in columns)
    head = [
        _stacked(heading, side, room)
        for heading, (side, room, _) in zip(table.columns, columns, strict=True)
    ]
    end = r" \tabularnewline" if wraps[-1] else r" \\"  # \raggedright redefines \\
    body = [
        " & ".join(
            rf"\raggedright {_breakable(cell, room)}" if wrap else escape(cell)
            for cell, (_, room, wrap) in zip(row, columns, strict=True)
        )
        + end
        for row in table.rows
    ]
    return [
        rf"\begin{{tabular}}{{@{{}}{layout}@{{}}}}",
        *(r"\toprule", " & ".join(head) + r" \\", r"\midrule"),
        ("\n\\addlinespace[0.3em]\n" if any(wraps) else "\n").join(body),
        *(r"\bottomrule", r"\end{tabular}"),
    ]


def _stacked(heading: str, side: str, room: float) -> str:
    stack = [escape(line) for line in lines(heading, room)]
    if len(stack) < 2:
        return "".join(stack)
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}" + r"\\".join(stack) + r"\end{tabular}"


def _breakable(text: str, room: float) -> str:
    words = (r"\allowbreak{}".join(map(escape, pieces(word, room))) for word in text.split())
    return " ".join(words)
