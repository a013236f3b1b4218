"""The columns of a file of answers that no field takes, and what their names say about them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from exchange.export.columns import judgment_columns
from exchange.imports.columns import MODEL_COLUMN, is_crowdflower, is_our_export
from exchange.imports.wide import LISTED, members, patterns
from experiments.design.own_columns import Cells
from phraselab.tables import Table

PERSONAL = "may identify or describe a person"
_PLATFORMS = "from the platform or the worker, not your materials"


def _words(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b({'|'.join(words.split())})s?\b")


# These are looked for among the words of a name. The first kind is never kept.
_IDENTIFYING = _words(
    r"""ip(v\d|addr\w*)? e?mail\w* worker\w* prolific\w* session\w* assignment\w* mturk\w* sona pid
    (participant|subject|subj|user|rater|annotator|respondent|student|person|response).?(id|code)
    user.?(agent|name) (first|last|full|sur).?name latitude longitude (post|postal|zip).?code
    telephone birth\w* password cookie fingerprint recipient\w*"""
)
# A noun has a gender too, and a sentence a subject.
_OFTEN_PERSONAL = _words(
    r"""age gender sex name phone address city \w*town country region state location place geo\w*
    lat lon zip nationality ethnicity race native\w* l1 language education occupation income
    handedness browser device os screen participant subject user rater annotator comment feedback
    note remark reason explanation why \w*time\w* date started ended duration rt trial correct
    confidence judge person respondent subj anon\w* residence"""
)
_OF_MATERIALS = re.compile(r"cond(ition)?|(item|stim(ulus)?)( \w+)*|category|freq(uency)?|length")
_BOOKKEEPING = re.compile(
    r"internal_node_id|trial_type|controller name"
    r"|penn ?element\w+|parameter|inner element number|orig__\w+|\w+_gold(_reason)?",
    re.IGNORECASE,
)
_MTURK_INPUT = re.compile(r"^input\.", re.IGNORECASE)


@dataclass
class FurtherColumns:
    """Those that might be the researcher's own, each by the name that it would be kept under."""

    are_input: bool  # the file's format shows that they came with the materials
    sources: dict[str, str] = field(default_factory=dict)  # the file's column or pattern
    cells: Cells = field(default_factory=dict)  # a cell for each answer
    left_out: dict[str, str] = field(default_factory=dict)  # the file's other columns, and why


def further_columns(task: str, file: Table, mapping: Mapping[str, str]) -> FurtherColumns:
    """Sort the columns that `mapping` leaves by their names. Their `cells` are still to come."""
    is_mturk, ours = any(map(_MTURK_INPUT.match, file.columns)), is_our_export(file)
    is_report, found = is_crowdflower(file), FurtherColumns(is_mturk or ours)
    used = [each for name in mapping.values() for each in members(file, name).values() or [name]]
    used += (
        [column.name for column in judgment_columns(task)] if ours else ["simulated", MODEL_COLUMN]
    )
    for source in _unused(file, {name.casefold() for name in used}, mapping):
        name = source if ours else _MTURK_INPUT.sub("", source)
        if source not in file.columns:
            name = re.sub(r"[ _.]?#", "", name).strip("_.")
        if (
            not (file.has_header and name)
            or file.columns.count(source) > 1
            or name in found.sources
        ):
            found.left_out[source] = "without a name of its own"
        elif not ours and (
            (is_mturk and not _MTURK_INPUT.match(source))
            or (is_report and (source.startswith("_") or source == "id"))
            or _BOOKKEEPING.fullmatch(source)
        ):
            found.left_out[source] = _PLATFORMS
        elif _IDENTIFYING.search(_spaced(name)):
            found.left_out[source] = PERSONAL
        else:
            found.sources[name] = source
    return found


def _unused(file: Table, used: set[str], mapping: Mapping[str, str]) -> list[str]:
    """Where a row holds several judgments, columns that are numbered like those are a pattern."""
    columns = zip(file.columns, file.cells, strict=True)
    rest = [name for name, cells in columns if name.casefold() not in used and any(cells)]
    numbers = [members(file, name).keys() for key, name in mapping.items() if key != LISTED]
    for pattern in patterns(file) if any(numbers) else ():
        group = members(file, pattern)
        names = set(group.values())
        if (
            group.keys() in numbers
            and names & {*rest}
            and used.isdisjoint(map(str.casefold, names))
        ):
            rest = [*(name for name in rest if name not in names), pattern]
    return rest


def is_often_personal(name: str) -> bool:
    """Whether a column of this name tends to describe the person or the single answer."""
    return bool(_OFTEN_PERSONAL.search(_spaced(name)))


def is_of_materials(name: str) -> bool:
    """Whether a column of this name describes what was asked."""
    return bool(_OF_MATERIALS.fullmatch(_spaced(name))) and not is_often_personal(name)


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\W_]+", " ", name).lower()
