"""Correlated slopes, REML and ordinal models beside other tools, on real experiments.

python -m benchmarks.mixed_slopes --data DIR [--peers glmm,mixedlm,interlace] [CASE ...]

The peers must be importable: `pip install --target FOLDER glmm mixedlm interlace-lme`, and name
FOLDER in PYTHONPATH. Times are CPU seconds of a warm fit, the best of those that fit in a second.
"""

import argparse
import importlib
import math
import re
import statistics
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.mixed_designs import reference
from phraselab import fit

MAIN = "1 + speaker + precedent + load"
FULL = f"{MAIN} + sp + sl + pl + spl"  # products as columns, which glmm wants of slopes
VERBAGG = "yes ~ anger + male + scold + shout + own"
KKL = "y ~ sze*spt*orn + sze*obj*orn + sze*grv*orn + (1 + spt + obj + grv + orn|subj)"


class Experiment(NamedTuple):
    table: str
    formula: str
    family: str = "gaussian"
    reml: bool = False
    peers: tuple[str, ...] = ("glmm", "mixedlm")  # those that finish within 70 s


CASES = {
    "kb07-slopes": Experiment("kb07", f"rt ~ {FULL} + (1|subj) + (1 + precedent|item)", reml=True),
    "kb07-main": Experiment("kb07", f"rt ~ {FULL} + ({MAIN}|subj) + ({MAIN}|item)"),
    "kb07-maximal": Experiment(
        "kb07", f"rt ~ {FULL} + ({FULL}|subj) + ({FULL}|item)", peers=("mixedlm",)
    ),
    "kwdyz": Experiment("kwdyz", "rt ~ c1 + c2 + c3 + (1 + c1 + c2 + c3|subj)", reml=True),
    "kkl": Experiment("kkl", KKL, reml=True),
    "poems": Experiment(
        "poems", "y ~ f + a + (1 + f|subj) + (1|poem) + (1 + a|word)", peers=("mixedlm",)
    ),
    "insteval": Experiment("insteval", "y ~ service + (1|s) + (1|d) + (1|dept)"),
    "verbagg": Experiment("verbagg", f"{VERBAGG} + (1|person) + (1|item)", "binomial"),
    "verbagg-slopes": Experiment(
        "verbagg", f"{VERBAGG} + (1 + own|person) + (1 + male|item)", "binomial"
    ),
    "choices-2k": Experiment(
        "choices-2k", reference(pd.DataFrame()).formula, "binomial", peers=("glmm",)
    ),
    "mitchell-lapata": Experiment(
        "ratings", "rating ~ type + (1|participant) + (1|pair)", "ordinal", peers=("interlace",)
    ),
}


def groups_of(case: Experiment) -> list[str]:
    return re.findall(r"\|(\w+)\)", case.formula)


def load(folder: Path, case: Experiment) -> pd.DataFrame:
    if case.table == "ratings":
        table = pd.read_csv(folder / "human" / "mitchell-lapata-2010.csv")
        table["pair"] = table["left"] + " | " + table["right"]
    else:
        table = pd.read_csv(folder / "mixed" / f"{case.table}.csv.xz")
    if case.table == "kb07":
        for name in ("sp", "sl", "pl", "spl"):
            factors = [one for one in ("speaker", "precedent", "load") if one[0] in name]
            table[name] = table[factors].prod(axis=1)
    if case.table in ("kkl", "poems"):
        table["y"] = np.log(table["rt"])
    if case.table == "poems":
        for name, values in {"f": np.log1p(table["frequency"]), "a": table["age"]}.items():
            table[name] = (values - values.mean()) / values.std()
    return table.astype(dict.fromkeys(groups_of(case), str))


def loglik(tool: str, case: Experiment, table: pd.DataFrame) -> float:
    if tool == "phraselab":
        return fit(case.formula, table, case.family, case.reml).loglik
    peer, gaussian = importlib.import_module(tool), case.family == "gaussian"
    if tool == "glmm":
        settings = {"reml": case.reml} if gaussian else {}
        return peer.fit(table, case.formula, case.family, **settings).loglik
    if tool == "interlace":
        return peer.clmm(case.formula.partition(" + (")[0], table, groups=groups_of(case)).llf
    if gaussian:
        return float(peer.lmer(case.formula, table, REML=case.reml).logLik())
    return float(peer.glmer(case.formula, table, family=peer.families.Binomial()).logLik())


def best_time(call: Callable[[], float], fewest: int) -> tuple[float, float]:
    seconds: list[float] = []
    while len(seconds) < fewest or sum(seconds[1:]) + min(seconds) < 1:
        start = time.process_time()
        value = call()
        seconds.append(time.process_time() - start)
    return min(seconds), value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--peers", default="glmm,mixedlm,interlace")
    parser.add_argument("cases", nargs="*", default=list(CASES), metavar="CASE")
    options, ratios = parser.parse_args(), []
    warnings.simplefilter("ignore")
    print("| model | rows | Phraselab | fastest peer | ratio | log-likelihood | the peer's |")
    print("|---|---|---|---|---|---|---|")
    for name in options.cases:
        table = load(options.data, case := CASES[name])
        ours, value = best_time(partial(loglik, "phraselab", case, table), 2)
        peers = [tool for tool in case.peers if tool in options.peers.split(",")]
        for tool in peers:
            importlib.import_module(tool)
        found = [(*best_time(partial(loglik, tool, case, table), 1), tool) for tool in peers]
        theirs, their_value, tool = min(found, default=(math.nan, math.nan, "none"))
        ratios += [theirs / ours] if found else []
        print(
            f"| {name} | {len(table):,} | {ours:.3g} s | {theirs:.3g} s, {tool} "
            f"| {theirs / ours:.1f}x | {value:.3f} | {their_value:.3f} |",
            flush=True,
        )
    if ratios:
        print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.1f}x")


if __name__ == "__main__":
    main()
