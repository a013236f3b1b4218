"""Collecting answers over loopback, on throwaway installations with durable commits.

peer     20 annotators without think time against `serve`, beside oTree on PostgreSQL
scale    the cost of an answer at 1,000 and 1,150,000 pairs, and with 1,150,000 nearly finished
crowd    500 annotators who answer every 3 s while a model of 100,000 answers refits
stalls   20 annotators beside 200 clients that stop in the middle of a request
release  this checkout's web server beside another's (--beside), taking turns;
         packages that only the other needs go on PYTHONPATH
outputs  the cost of an answer about two of LLMFAO's long outputs, beside forced choice
idle     what `serve` costs while nobody works, with no studies and with 300 closed ones
quality  whom the gold rule stops, in simulation
"""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import psutil

from benchmarks.crowd_load import OurAnnotator, Outcome, cpu_seconds, run_load
from benchmarks.otree_peer import otree
from harness.gold_simulation import share_stopped
from harness.installation import Installation
from harness.servers import Postgres, Redis, wait_for
from harness.stalling import STALLS, stalled
from phraselab.tables import read_table, write_table

PEOPLE = 20
ANSWER_IN_ADVANCE = """
import random
from experiments.models import Study
from judgments.models import Annotator
from judgments.outside_answers import OutsideAnswer, store_answers
study = Study.objects.get(slug="{slug}")
items = list(study.items.filter(taken=0).order_by("shuffle").values_list("pk", flat=True))[{left}:]
for start in range(0, len(items), 200_000):
    some = sorted(items[start : start + 200_000])
    people = Annotator.objects.bulk_create(Annotator(study=study) for _ in some[::500])
    store_answers(study=study, answers=[
        OutsideAnswer(random.choice(people).pk, pk, [0, 1], [random.randrange(2)]) for pk in some
    ])
"""
CLOSE_STUDIES = """
from experiments.lifecycle.studies import create_study
from jobs.run import Run
from modeling.refitting import current_result
for number in range({count}):
    study = create_study(slug=f"old-{{number}}", task="forced-choice", state="closed")
    current_result(Run(), study)
"""


def draw_pairs(phrases: list[str], count: int) -> list[tuple[str, str]]:
    chance, pairs = random.Random(count), set()
    while len(pairs) < count:
        pairs.add(tuple(sorted(chance.sample(phrases, 2))))
    return [pair[:: chance.choice((1, -1))] for pair in sorted(pairs)]


@contextmanager
def installed(database: str, **more_env: str) -> Iterator[tuple[Installation, list[int]]]:
    """An empty installation, and the process id of its database server if it has one."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        env, servers = {"DATABASE_URL": "", "REDIS_URL": ""}, []
        if database == "PostgreSQL":
            postgres = stack.enter_context(Postgres())
            env = {"DATABASE_URL": postgres.url, "REDIS_URL": stack.enter_context(Redis()).url}
            servers = [postgres.process.pid]
        yield stack.enter_context(Installation(folder / "home", **env, **more_env)), servers


def create(site: Installation, slug: str, pairs: list[tuple[str, str]], *flags: object) -> None:
    items = site.home.with_name("pairs.csv")
    write_table(items, ["left", "right"], pairs)
    site.run("study", "create", slug, "--task", "forced-choice", "--items", items, "--open", *flags)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def peer(options: argparse.Namespace, phrases: list[str]) -> None:
    heading("pairs", "server", "answers/s", "times oTree", "p95 ms", "CPU ms/answer", "errors")
    for size in options.pairs:
        pairs, outcomes = draw_pairs(phrases, size), {}
        limits = {"seconds": options.seconds, "most": int(0.9 * size)}
        for app in options.otree_apps if options.otree else ():
            with (
                tempfile.TemporaryDirectory() as folder,
                Postgres() as postgres,
                otree(
                    options.otree, app, pairs, PEOPLE, Path(folder, "p"), postgres.url
                ) as started,
            ):
                servers = [started[1], postgres.process.pid]
                outcomes[f"oTree, {app}"] = run_load(started[0], servers=servers, **limits)
        best = max((outcome.per_second for outcome in outcomes.values()), default=0)
        for database in options.databases:
            with installed(database) as (site, servers):
                create(site, "pairs", pairs)
                servers.append(site.start().processes("web")[0].pid)
                people = [OurAnnotator(site.url, "pairs") for _ in range(PEOPLE)]
                outcomes[f"Phraselab, {database}"] = run_load(people, servers=servers, **limits)
        for name, outcome in outcomes.items():
            ratio = f"{outcome.per_second / best:.1f}" if best else ""
            speed = f"{outcome.per_second:,.0f}", ratio, f"{outcome.percentile_ms(0.95):.0f}"
            row(f"{size:,}", name, *speed, f"{outcome.cpu_ms:.2f}", outcome.errors)


def scale(options: argparse.Namespace, phrases: list[str]) -> None:
    """The web server alone. Small and large take turns, so that drift affects both alike."""
    heading("database", "study", "CPU ms/answer", "against 1,000 pairs", "answers/s")
    rounds, large = 4, draw_pairs(phrases, options.large)
    for database in options.databases:
        with installed(database) as small_site, installed(database) as large_site:
            for number in range(2 * rounds):
                create(small_site[0], f"small-{number}", draw_pairs(phrases, 1000))
            create(large_site[0], "large", large)
            for site, servers in small_site, large_site:
                servers.append(site.start(web_only=True).process.pid)
            for stage, name in enumerate(["new", "nearly finished"]):
                if stage:
                    left = 1000 * rounds + 200
                    large_site[0].python(ANSWER_IN_ADVANCE.format(slug="large", left=left))
                _wait_until_idle(large_site[1])
                small, big = Outcome(), Outcome()
                for number in range(stage * rounds, (stage + 1) * rounds):
                    _add_round(small, *small_site, f"small-{number}")
                    _add_round(big, *large_site, "large")
                for label, outcome in ("1,000 pairs", small), (f"{len(large):,}, {name}", big):
                    cost = f"{outcome.cpu_ms:.2f}", f"{outcome.cpu_ms / small.cpu_ms:.2f}"
                    row(database, label, *cost, f"{outcome.per_second:,.0f}")


def _wait_until_idle(servers: list[int]) -> None:
    """PostgreSQL tidies up after a bulk load, which is no part of an answer's cost."""

    def at_rest() -> bool:
        before = cpu_seconds(servers)
        psutil.cpu_percent(interval=2)
        return cpu_seconds(servers) - before < 0.05

    wait_for(at_rest, seconds=600)


def _add_round(total: Outcome, site: Installation, servers: list[int], slug: str) -> None:
    people = [OurAnnotator(site.url, slug) for _ in range(PEOPLE)]
    outcome = run_load(people, seconds=30, most=900, servers=servers)
    total.waits += outcome.waits
    total.cpu += outcome.cpu
    total.seconds += outcome.seconds


def crowd(options: argparse.Namespace, phrases: list[str]) -> None:
    heading("database", "answers", "errors", "p50 ms", "p95 ms", "web MB", "refit, cores busy")
    for database in options.databases:
        with installed(database) as (site, _):
            create(site, "crowd", draw_pairs(phrases, 115_000))
            site.python(ANSWER_IN_ADVANCE.format(slug="crowd", left=15_000))
            worker = site.start().processes("worker")[0].pid
            people = [OurAnnotator(site.url, "crowd", ahead=4) for _ in range(500)]
            load = run_load(people, seconds=30, most=10_000, servers=[worker], think=3)
            memory = max(process.memory_info().rss for process in site.processes("web")) / 1e6
        waits = [f"{load.percentile_ms(share):.0f}" for share in (0.5, 0.95)]
        busy = f"{load.cpu / load.seconds:.1f}"
        row(database, f"{len(load.waits):,}", load.errors, *waits, f"{memory:.0f}", busy)


def stalls(options: argparse.Namespace, phrases: list[str]) -> None:
    heading("database", "200 stalled in", "answers/s", "p95 ms", "CPU ms/answer", "errors")
    for database in options.databases:
        with installed(database) as (site, servers):
            create(site, "pairs", draw_pairs(phrases, 50_000))
            servers.append(site.start(web_only=True).process.pid)
            for kind in "", *STALLS:
                people = [OurAnnotator(site.url, "pairs") for _ in range(PEOPLE)]
                with stalled(site.port, [kind], 200 if kind else 0):
                    load = run_load(people, seconds=options.seconds, most=10_000, servers=servers)
                row(database, kind or "none", *_speed(load), load.errors)


def _speed(load: Outcome) -> list[str]:
    return [f"{load.per_second:,.0f}", f"{load.percentile_ms(0.95):.0f}", f"{load.cpu_ms:.2f}"]


def release(options: argparse.Namespace, phrases: list[str]) -> None:
    heading("database", "checkout", "answers/s", "p95 ms", "CPU ms/answer")
    rounds, checkouts = 20, [options.beside.resolve(), Path(__file__).parents[1]]
    for database in options.databases:
        with ExitStack() as stack:
            contenders = []
            for checkout in checkouts:
                path = os.pathsep.join([str(checkout), os.environ.get("PYTHONPATH", "")])
                source = {"PYTHONPATH": path, "PYTHONSAFEPATH": "1"}
                site, servers = stack.enter_context(installed(database, **source))
                create(site, "pairs", draw_pairs(phrases, 2000 * rounds))
                servers.append(site.start(web_only=True).process.pid)
                contenders.append((Outcome(), site, servers))
            for _ in range(rounds):
                for contender in contenders:
                    _add_round(*contender, "pairs")
        for checkout, (outcome, *_) in zip(checkouts, contenders, strict=True):
            row(database, checkout, *_speed(outcome))


def outputs(options: argparse.Namespace, phrases: list[str]) -> None:
    """The studies take turns on one server. Each pair gets three answers."""
    heading("database", "study", "answers/s", "p95 ms", "CPU ms/answer")
    texts = options.data / "compare" / "llmfao-outputs.csv.xz"
    for database in options.databases:
        with installed(database) as (site, servers):
            create(site, "forced-choice", draw_pairs(phrases, 2000), "--overlap", 3)
            for slug, flag in ("plain", "--no-markdown"), ("markdown", "--markdown"):
                site.run(
                    "study", "create", slug, "--task=compare", "--items", texts, flag, "--open"
                )
            servers.append(site.start(web_only=True).process.pid)
            outcomes = {slug: Outcome() for slug in ("forced-choice", "plain", "markdown")}
            for slug in [*outcomes] * 5:
                _add_round(outcomes[slug], site, servers, slug)
        for slug, outcome in outcomes.items():
            row(database, slug, *_speed(outcome))


def idle(options: argparse.Namespace, phrases: list[str]) -> None:
    heading("database", "closed studies", "share of a core")
    for database in options.databases:
        for count in 0, 300:
            with installed(database) as (site, servers):
                site.run("study", "list")
                site.python(CLOSE_STUDIES.format(count=count))
                servers.append(site.start().process.pid)
                wait_for(lambda site=site: site.health()["workers"])
                before = cpu_seconds(servers)
                time.sleep(options.seconds)
                row(database, count, f"{(cpu_seconds(servers) - before) / options.seconds:.1%}")


def quality(options: argparse.Namespace, phrases: list[str]) -> None:
    heading("right on gold", "stopped within 100 trials", "within 1,000")
    rules, chance = SimpleNamespace(gold_rate=0.1, min_accuracy=0.7, min_gold=6), random.Random(1)
    for accuracy in 0.95, 0.9, 0.8, 0.6, 0.5, 0.25:
        shares = (
            share_stopped(rules, accuracy=accuracy, trials=trials, people=10_000, chance=chance)
            for trials in (100, 1000)
        )
        row(f"{accuracy:.0%}", *(f"{share:.2%}" for share in shares))


def main() -> None:
    parts = {
        part.__name__: part
        for part in (peer, scale, crowd, stalls, release, outputs, idle, quality)
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", nargs="?", choices=parts, default="peer")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--otree", type=Path, help="a virtual environment with otree and psycopg2")
    parser.add_argument("--beside", type=Path, help="a checkout of another release")
    parser.add_argument("--otree-apps", nargs="+", default=["live", "pages"])
    parser.add_argument("--databases", nargs="+", default=["PostgreSQL", "SQLite"])
    parser.add_argument("--pairs", type=int, nargs="+", default=[1000, 115_000])
    parser.add_argument("--large", type=int, default=1_150_000)
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores")
    phrases = sorted(set(read_table(options.data / "human" / "an-choices.csv").text("item")))
    parts[options.part](options, phrases)


if __name__ == "__main__":
    main()
