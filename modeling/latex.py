"""A section's table as LaTeX, for the booktabs package."""

import re

from modeling.presentation import Section

REPLACEMENTS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "[": "{[}",  # at the start of a row it would be read as an option to \\
    "*": "{*}",
    "|": r"\textbar{}",
    "<": "$<$",
    ">": "$>$",
    "−": "$-$",
    "–": "--",
    "±": r"$\pm$",
    "×": r"$\times$",
    "χ": r"$\chi$",
    "κ": r"$\kappa$",
    "ρ": r"$\rho$",
    "Δ": r"$\Delta$",
    "²": "$^2$",
    "\n": " ",
}


def escape(text: str) -> str:
    return text.translate(str.maketrans(REPLACEMENTS))  # type: ignore[arg-type]


def latex_table(section: Section, caveat: str = "") -> str:
    if (table := section.table) is None:
        return ""
    layout = "l" * table.text_columns + "r" * (len(table.columns) - table.text_columns)
    head, *body = (" & ".join(map(escape, row)) + r" \\" for row in [table.columns, *table.rows])
    title = re.sub(r"^Tables? \w+\. ", "", section.title)  # LaTeX numbers its own tables
    caption = " ".join(filter(None, [f"{title}.", section.note, *section.warnings, caveat]))
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{escape(caption)}}}",
            rf"\label{{tab:{section.key}}}",
            rf"\begin{{tabular}}{{{layout}}}",
            *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}",
            r"\end{table}",
        ]
    )
