"""R code that refits a model with lme4, lmerTest or ordinal, from a CSV file of its table."""

from pathlib import Path

from pandas.api.types import is_bool_dtype, is_numeric_dtype

from phraselab.formula.mixed import RandomTerm
from phraselab.formula.terms import Terms
from phraselab.stats.mixed.coding import Coding
from phraselab.stats.mixed.columns import Categories, Columns
from phraselab.stats.mixed.r_formula import RFormula, r_string, r_strings
from phraselab.stats.mixed.result import Fit

FUNCTIONS = Path(__file__).with_name("r_script.R")


def r_script(fits: dict[str, Fit], data_file: str) -> str:
    """A whole script. It refits each model under its title, and keeps them in the list `models`.

    Every model prints its summary, and its log-likelihood beside Phraselab's.
    """
    opening = f"answers <- read_cells({r_string(data_file)})\nmodels <- list()\n"
    models = [_Model(fit).code(title) for title, fit in fits.items()]
    return "\n".join([FUNCTIONS.read_text(encoding="utf-8"), opening, *models])


class _Model:
    """Collects the `lines` that prepare the data frame d while it spells the formula."""

    def __init__(self, fit: Fit) -> None:
        self.fit, self.design, weights = fit, fit.source.design, fit.source.weights
        formula, frame = self.design.formula, self.design.frame
        self.variables = formula.variables | ({weights} if weights else set())
        self.r = RFormula(self.variables | formula.groups, len(frame.rows) < len(frame.table))
        self.columns = Columns(frame.table, frame.na_is_word)
        self.lines = ["d <- answers[0]"]
        self.lines += [f"d${alias} <- {self._typed(name)}" for name, alias in self.r.names.items()]
        self.signed: list[str] = []

    def _typed(self, name: str) -> str:
        """The column, typed as it was for the fit."""
        cells, kind = f"answers[[{r_string(name)}]]", self.design.frame.table[name].dtype
        if is_numeric_dtype(kind) and not is_bool_dtype(kind):
            return f"numbers({cells})"
        if name not in self.variables:
            gaps = [""] if "NA" in self.columns.group(name).names else ["", "NA"]
            return f"factor({cells}, exclude = {r_strings(gaps)})"
        is_label = name in self.design.formula.labels
        found = self.columns.categories(name) if is_label else self.columns.values(name)
        if not isinstance(found, Categories):
            return f"numbers({cells})"
        if found.is_logical:
            return f"as.logical({cells})"
        return f"factor({cells}, levels = {r_strings(found.names)})"

    def code(self, title: str) -> str:
        fit, formula = self.fit, self.design.formula
        parts = [self.r.terms(self.design.fixed.part)]
        parts += [f"offset({self.r.value(node)})" for node in formula.offsets]
        parts += map(self._random, formula.random, self.design.random)
        if self.signed and fit.family == "ordinal":
            return f'message({r_string(title)}, ": the ordinal package has no signed effects.")\n'
        settings = [f"{self._outcome()} ~ {' + '.join(parts)}", "data = d"]
        if fit.source.weights:
            weights = self.r.names[fit.source.weights]
            settings += [f"weights = {weights}", f"subset = {weights} > 0"]
        threshold = fit.source.thresholds.replace("free", "flexible")
        function, setting = {
            "gaussian": ("lmerTest::lmer", f"REML = {str(fit.reml).upper()}"),
            "binomial": ("glmer", "family = binomial, control = precise"),
            "ordinal": ("ordinal::clmm", f"threshold = {r_string(threshold)}"),
        }[fit.family]
        settings.append(setting)
        call = f"{function}({', '.join(settings)})"
        if self.signed:
            parser = "lFormula" if fit.family == "gaussian" else "glFormula"
            call = f"fit_signed({parser}({', '.join(settings)}), d, {', '.join(self.signed)})"
        loglik = f"{fit.loglik:.4f}" if fit.converged else "NA"
        name = r_string(title)
        ending = [f"models[[{name}]] <- {call}", f"report({name}, phraselab = {loglik})"]
        return "\n".join([*self.lines, *ending, ""])

    def _outcome(self) -> str:
        nodes = self.design.formula.outcome
        written = ", ".join(map(self.r.value, nodes))
        if len(nodes) > 1:
            return f"cbind({written})"
        if self.fit.family == "ordinal":
            return f"factor({written})"
        is_truth = isinstance(self.design.frame.values[nodes[0]], Categories)
        return f"as.numeric({written})" if is_truth and self.fit.family == "gaussian" else written

    def _random(self, term: RandomTerm, coding: Coding) -> str:
        names = [self.r.names[name] for name in term.group]
        group = names[0]
        if term.minus:
            group, minus = self.r.new_name("signed"), self.r.names[term.minus]
            self.lines.append(f"d${group} <- stand_in(d, d${names[0]}, d${minus})")
            self.signed.append(f"{group} = {r_strings([names[0], minus])}")
        elif len(names) > 1 or is_numeric_dtype(self.design.frame.table[term.group[0]].dtype):
            # A grouping must be a factor, and its column may be a predictor as well.
            plain = len(names) == 1 and term.group[0] not in self.variables
            group = names[0] if plain else self.r.new_name("group")
            self.lines.append(f"d${group} <- combined({', '.join(f'd${n}' for n in names)})")
        if not term.uncorrelated:
            return f"({self.r.terms(term.effects)} | {group})"
        return " + ".join(f"({effect} | {group})" for effect in self._each(term.effects, coding))

    def _each(self, effects: Terms, coding: Coding) -> list[str]:
        """Uncorrelated effects one by one, since lme4's || keeps a factor's slopes correlated."""
        if not coding.factors and coding.count == effects.intercept + len(effects.terms):
            slopes = [self.r.terms(Terms(False, (term,))) for term in effects.terms]
            return ["1"] * effects.intercept + slopes
        names = [self.r.new_name("slope") for _ in range(coding.count)]
        self.lines.append(f"d[{r_strings(names)}] <- columns_of(~ {self.r.terms(effects)}, d)")
        return [f"0 + {name}" for name in names]
