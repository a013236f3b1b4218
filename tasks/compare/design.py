"""The files, gold, options and checks of a study that compares systems."""

from collections.abc import Mapping
from statistics import median
from typing import Any

from common.phrasing import counted, listed
from experiments.design.interface import Check, Preset, TaskDesign, Upload
from experiments.models import Study
from experiments.storage.copying import Ids, copy_rows
from experiments.storage.edits import Edit
from phraselab.tables.mapping import Field
from tasks.compare import gold, outputs
from tasks.compare.census import count_outputs, count_prompts, count_systems, self_naming
from tasks.compare.models import FEW_PROMPTS, outputs_in_use
from tasks.compare.options import ComparisonOptions, details_for
from tasks.compare.pairs import make_pairs


def _follow_settings(edit: Edit, former: Mapping[str, Any]) -> list[str]:
    study = edit.study
    before = former.get("options", study.options)
    changed = {name for name in study.options if study.options[name] != before[name]}
    if changed - {"budget"}:
        edit.update(study.items.all(), details=details_for(study))
    resized = "budget" in changed or ("overlap" in former and study.options["budget"])
    if (resized or "seed" in former) and (in_use := outputs_in_use(study)):
        return [outputs.pairs_note(study, make_pairs(edit, in_use))]
    return []


def _copy_materials(original: Study, study: Study) -> dict[str, Ids]:
    copy_rows(original.outputs.all(), study, "prompt system text columns struck")
    return {}


def _checks(study: Study) -> list[Check]:
    checks = []
    if (prompts := count_prompts(study)) < FEW_PROMPTS:
        text = f"With {counted(prompts, 'prompt')}, only large differences can show."
        checks.append(Check("warn", text, "study-plan"))
    if text := falling_behind(study):
        checks.append(Check("warn", text, "study-settings-task"))
    if named := self_naming(study):
        text = f"A system names itself in {counted(len(named), 'output')}, which gives it away."
        checks.append(Check("warn", text, "study-design", "?show=named#outputs"))
    return checks


def falling_behind(study: Study) -> str:
    """A warning if the budget left some systems with far fewer pairs than the rest."""
    if not study.options["budget"]:
        return ""
    rates = {s["system"]: s["pairs"] / s["outputs"] for s in count_systems(study) if s["outputs"]}
    usual = median(rates.values()) if rates else 0
    if behind := [name for name, rate in rates.items() if rate < usual / 2]:
        return f"Raise the budget: it leaves few pairs for {listed(behind[:5])}."
    return ""


DESIGN = TaskDesign(
    item_name="pair",
    material_name="output",
    overlap=3,
    presets={
        "compare": Preset(
            "Compare systems",
            "People pick the better of two outputs for a prompt. Upload the systems' outputs, and "
            "get a leaderboard whose intervals hold for new prompts.",
        )
    },
    uploads={
        "outputs": Upload(
            "Upload outputs",
            "A row for each prompt and system. Further columns, such as category, split the "
            "results. More systems and prompts can be added at any time.",
            [
                Field("prompt", "Prompt", aliases=("instruction", "question", "input", "source")),
                Field("system", "System", aliases=("model", "generator", "system_name")),
                Field("text", "Text", aliases=("output", "response", "answer", "completion")),
            ],
            lambda study, table, name: outputs.add_outputs(study=study, table=table),
            is_long=lambda study: study.outputs.all()[2_000:].exists(),
        )
    },
    options=ComparisonOptions,
    gold_about="A row for each prompt, with a better and a plainly worse output. A tie fails.",
    gold_fields=gold.FIELDS,
    read_gold=gold.read_gold,
    why_no_proposals=gold.why_no_proposals,
    propose_gold=gold.propose_gold,
    known_items=gold.known_items,
    judged=lambda study: (),  # gold hides best behind the study's own prompts
    materials=lambda study: study.outputs.all(),
    strike=outputs.strike_outputs,
    withdraw=outputs.withdraw_outputs,
    clear=outputs.clear_outputs,
    copy_materials=_copy_materials,
    follow_settings=_follow_settings,
    checks=_checks,
    facts=count_outputs,
)
