"""The pairs of a forced-choice study, and the changes that make and unmake them.

One rule holds throughout: a pair is in use exactly if neither of its phrases is struck out and no
new design has replaced it.
"""

import random
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress, repeat, starmap, tee
from operator import eq, itemgetter, or_

from django.db.models import Q, QuerySet

from common.phrasing import counted, plain, quoted, skipped
from experiments.changes import (
    Changed,
    Outcome,
    check_texts,
    refuse_gold,
    require_editable,
    why_locked,
)
from experiments.design import own_columns
from experiments.design.own_columns import Cells
from experiments.design.stimuli import first_rows, stored_stimuli, with_progress
from experiments.models import MAX_TEXT_LENGTH, Item, Kind, Stimulus, Study
from experiments.storage.bulk import as_json, id_list, ids_of, json_or_null
from experiments.storage.discarding import discard_real_items
from experiments.storage.edits import Edit, editing
from phraselab.design.pairing import balanced_pairs, feasible_per_side
from phraselab.errors import InputError
from tasks.forced_choice.options import pairing_of, per_side_of
from tasks.forced_choice.phrases.stimuli import (
    REPLACED,
    phrase_ids,
    phrases_of,
    stage_phrases,
    struck_ids,
)

MAX_PAIRS = 5_000_000  # in one addition
PAIRED_AT_ONCE = 1_000  # up to this many phrases, every change rebuilds the design on the spot

Phrase = tuple[int, str]  # a stimulus's id and text
ReadyPair = tuple[str, str, str]  # prompt, left, right


def is_balanced(study: Study) -> bool:
    """Whether all the pairs are of our balanced design, and so ours to rebuild."""
    return "built_with" in study.provenance and not _pairs(study).filter(reversible=True).exists()


def is_large(study: Study) -> bool:
    """Whether there are too many phrases to go through while a researcher waits."""
    return study.stimuli.all()[PAIRED_AT_ONCE:].exists()


def add_phrases(*, study: Study, phrases: Sequence[str], columns: Cells | None = None) -> Outcome:
    """Add phrases, each paired as often on each side as the study's options say.

    Phrases that differ only in case or spacing are one phrase, and known ones are skipped.
    """
    distinct: dict[str, str] = {}
    for text in phrases:
        distinct.setdefault(plain(text), text)
    _check_size(len(distinct) * per_side_of(study))
    with editing(study) as edit:
        known = set(map(plain, phrases_of(study).values_list("text", flat=True)))
        texts = [text for key, text in distinct.items() if key not in known]
        notes = skipped(len(phrases) - len(distinct), len(distinct) - len(texts), "phrase")
        if len(set(phrases)) > len(distinct):
            notes.append("Phrases that differ only in capitals or spacing count as one.")
        if not texts and phrases:
            return Outcome("Added no phrases.", 0, notes)
        refuse_gold(study, texts)
        ids = phrase_ids(edit, texts)
        new = [(ids[text], text) for text in texts]
        if columns:
            rows = first_rows(phrases)
            values = [(json_or_null(own_columns.values_in(columns, rows[t])), pk) for pk, t in new]
            edit.update_column(Stimulus, "columns", values)
            own_columns.record_stimulus_columns(edit, columns)
        if not known:
            notes += _pair_afresh(edit, new)
        elif _rebuilds_at_once(study):
            notes += _pair_again(edit, _kept(study, struck_ids(study)) + new)
        else:
            notes += _pair_additions(edit, new)
    return Outcome(f"Added {counted(len(texts), 'phrase')}.", len(texts), notes)


def add_pairs(
    *,
    study: Study,
    pairs: Sequence[tuple[str, str]],
    prompts: Sequence[str] | None = None,
    columns: Cells | None = None,
) -> Outcome:
    """Add ready (left, right) pairs, each perhaps with a prompt. Known pairs are skipped."""
    _check_size(len(pairs))
    given = zip(prompts or repeat(""), pairs, strict=False)
    distinct = first_rows((prompt, left, right) for prompt, (left, right) in given)
    with editing(study) as edit:
        known = _known_pairs(study, list({left for _, left, _ in distinct}))
        new = [pair for pair in distinct if pair not in known]
        refuse_gold(study, chain.from_iterable(pair[1:] for pair in new))
        own = _own_values(edit, columns, [distinct[pair] for pair in new])
        stage_pairs(edit, [pair[0] for pair in new], [pair[1:] for pair in new], own=own)
        struck = set(phrases_of(study).filter(struck=True).values_list("text", flat=True))
    notes = skipped(len(pairs) - len(distinct), len(distinct) - len(new), "pair")
    if waiting := sum(left in struck or right in struck for _, left, right in new):
        notes.append(f"A struck phrase keeps {counted(waiting, 'new pair')} from being shown.")
    return Outcome(f"Added {counted(len(new), 'pair')}.", len(new), notes)


def stage_pairs(
    edit: Edit,
    prompts: Sequence[str],
    pairs: Sequence[tuple[str, ...]],
    answered: Sequence[int] | None = None,
    import_number: int | None = None,
    turned: Sequence[int] | None = None,
    own: Sequence[tuple] | None = None,
) -> list[int]:
    """Stage an item for every ready pair, and return the ids.

    Each brings `answered` answers, of which `turned` saw its options reversed. `own` has
    each one's `columns` and `group`.
    """
    if alike := next(compress(pairs, starmap(eq, pairs)), None):
        raise InputError(f"{quoted(alike[0])} is paired with itself.")
    check_texts(list(set(prompts) - {""}), MAX_TEXT_LENGTH)
    ids = phrase_ids(edit, list(dict.fromkeys(chain.from_iterable(pairs))))
    struck = struck_ids(edit.study)
    lefts, rights = (tee(map(ids.__getitem__, map(itemgetter(side), pairs))) for side in (0, 1))
    retired = map(or_, map(struck.__contains__, lefts[0]), map(struck.__contains__, rights[0]))
    rows = zip(
        *(prompts, map(as_json, pairs), lefts[1], rights[1], retired),
        *(answered or repeat(0), answered or repeat(0), turned or repeat(0)),
        *(iter(random.random, None), *zip(*own or (), strict=True)),
        strict=False,
    )
    names = [
        *("source", "options", "left_id", "right_id", "retired", "answered", "taken", "turned"),
        *(["shuffle", "columns", "group"] if own else ["shuffle"]),
    ]
    return edit.insert_items(
        names, _reporting(edit, rows, len(pairs)), reversible=True, import_number=import_number
    )


def replace_phrases(edit: Edit, expected_counts: Mapping[str, float]) -> list[str]:
    """Pair these phrases in place of the present ones. What is struck out stays so."""
    study = edit.study
    _check_size(len(expected_counts) * per_side_of(study))
    struck = phrases_of(study).filter(struck=True)
    out = set(map(plain, struck.values_list("text", flat=True)))
    texts = [text for text in expected_counts if plain(text) not in out]
    ids = _remove_phrases(edit, study.stimuli.exclude(pk__in=struck), discard_real_items(edit))
    for text in ids.keys() & texts:
        values = {"struck": False, "struck_by": "", "expected_count": expected_counts[text]}
        edit.update_ids(Stimulus, [ids[text]], **values)
    edit.update(study.stimuli.exclude(uploaded={}).filter(struck=True), uploaded={})
    ids |= stage_phrases(edit, [text for text in texts if text not in ids], expected_counts)
    return _pair_afresh(edit, [(ids[text], text) for text in texts])


def rebuild_pairs(*, study: Study) -> Outcome:
    """Make the balanced design afresh from the phrases that are not struck out."""
    with editing(study) as edit:
        require_editable(study)
        if not is_balanced(study):
            raise InputError("Only a design made from a list of phrases can be rebuilt.")
        kept = _kept(study, struck_ids(study))
        _check_size(len(kept) * per_side_of(study))
        notes = _pair_again(edit, kept)
    return Outcome(f"Paired {counted(len(kept), 'phrase')}.", len(kept), notes)


def strike_phrases(
    edit: Edit, ids: Sequence[int], struck: bool, by: str = Stimulus.StruckBy.HAND
) -> Changed:
    """Strike phrases out, or restore them. A strike by hand outlasts one that a word made."""
    study = edit.study
    chosen = set(ids_of(phrases_of(study).filter(pk__in=id_list(ids))))
    before = struck_ids(study)
    after = before | chosen if struck else before - chosen
    changed = before ^ after
    marked = chosen if by == Stimulus.StruckBy.HAND else changed
    edit.update_ids(Stimulus, sorted(marked), struck=struck, struck_by=by if struck else "")
    if changed and _rebuilds_at_once(study) and len(kept := _kept(study, after)) > 1:
        return len(changed), _pair_again(edit, kept)
    if changed:
        _follow_strikes(edit, changed, after)
    return len(changed), []


def withdraw_phrases(edit: Edit, ids: Sequence[int]) -> Changed:
    """Stop showing phrases in a study under way."""
    chosen = ids_of(edit.study.stimuli.filter(pk__in=id_list(ids), struck=False))
    _follow_strikes(edit, chosen, struck_ids(edit.study).union(chosen))
    edit.update_ids(Stimulus, chosen, struck=True, struck_by=Stimulus.StruckBy.HAND)
    return len(chosen), []


def clear_phrases(edit: Edit) -> None:
    """Remove every pair and phrase."""
    _remove_phrases(edit, edit.study.stimuli.all(), discard_real_items(edit))


def forget_pairs(edit: Edit, ids: Collection[int], held: Collection[int]) -> None:
    """Remove the phrases that only the items `ids` have, which are being discarded."""
    leaving: set[int | None] = set()
    staying: set[int | None] = set()
    for pk, left, right in edit.with_staged(Item).values_list("pk", "left", "right"):
        (leaving if pk in ids else staying).update((left, right))
    unused = edit.study.stimuli.filter(pk__in=id_list(filter(None, leaving - staying)))
    _remove_phrases(edit, unused, held)


def follow_settings(edit: Edit) -> list[str]:
    """Pair a small design afresh under a new seed or number of showings; a large one waits."""
    study = edit.study
    if _rebuilds_at_once(study) and len(kept := _kept(study, struck_ids(study))) > 1:
        return _pair_again(edit, kept)
    return ["Rebuild the pairs on the Design page."] if is_balanced(study) else []


def _own_values(edit: Edit, columns: Cells | None, rows: list[int]) -> list[tuple] | None:
    if not (columns and rows):
        return None
    own_columns.record_item_columns(edit, columns)
    groups = own_columns.group_numbers(edit.study, columns)
    return [
        (json_or_null(own_columns.values_in(columns, row)), groups[row] if groups else None)
        for row in rows
    ]


def _pairs(study: Study) -> QuerySet[Item]:
    """The design's pairs, in use or not."""
    return study.items.filter(kind=Kind.REAL, replaced=False)


def _kept(study: Study, struck: Collection[int]) -> list[Phrase]:
    phrases = sorted(phrases_of(study).values_list("pk", "text"))
    return [phrase for phrase in phrases if phrase[0] not in struck]


def _known_pairs(study: Study, lefts: list[str]) -> set[ReadyPair]:
    ids = [pk for _, pk, _ in stored_stimuli(study, lefts)]
    pairs = _pairs(study).filter(left__in=id_list(ids)).values_list("source", "options")
    return {(prompt, left, right) for prompt, (left, right) in (pairs if ids else ())}


def _follow_strikes(edit: Edit, changed: Collection[int], struck: Collection[int]) -> None:
    """Put the pairs of the `changed` phrases in or out of use, given all that are now `struck`."""
    holding = Q(left__in=id_list(changed)) | Q(right__in=id_list(changed))
    pairs = _pairs(edit.study).filter(holding).values_list("pk", "left", "right", "retired")
    turning: dict[bool, list[int]] = {True: [], False: []}
    for pk, left, right, retired in sorted(pairs):
        if (out := left in struck or right in struck) != retired:
            turning[out].append(pk)
    for out, ids in turning.items():
        edit.update_ids(Item, ids, retired=out)


def _remove_phrases(
    edit: Edit, phrases: QuerySet[Stimulus], held: Collection[int]
) -> dict[str, int]:
    """Delete the phrases. Those of `held` pairs only leave the design, and are returned by text."""
    pairs = Item.objects.filter(pk__in=id_list(held)).values_list("left", "right")
    needed = set(filter(None, chain.from_iterable(pairs)))
    edit.delete(phrases.exclude(pk__in=id_list(needed)))
    staying = dict(phrases.filter(pk__in=id_list(needed)).values_list("text", "pk"))
    edit.update_ids(Stimulus, list(staying.values()), struck=True, struck_by=REPLACED, uploaded={})
    return staying


def _rebuilds_at_once(study: Study) -> bool:
    return not is_large(study) and is_balanced(study) and not why_locked(study)


def _pair_again(edit: Edit, phrases: list[Phrase]) -> list[str]:
    discard_real_items(edit)
    return _pair_afresh(edit, phrases)


def _pair_afresh(edit: Edit, phrases: list[Phrase]) -> list[str]:
    study = edit.study
    _stage_design(edit, phrases, balanced_pairs(len(phrases), per_side_of(study), study.seed))
    edit.record(built_with=pairing_of(study))
    return _scaled_down(len(phrases), per_side_of(study))


def _pair_additions(edit: Edit, new: list[Phrase]) -> list[str]:
    """Pair new phrases with each other; if they are too few, with older ones as well."""
    study = edit.study
    short = max(0, 2 * per_side_of(study) + 1 - len(new))
    older = study.stimuli.filter(struck=False).order_by("-pk").values_list("pk", "text")
    spare = list(older[: 100 * short])
    phrases = new + random.Random(new[0][0]).sample(spare, min(short, len(spare)))
    pairs = balanced_pairs(len(phrases), per_side_of(study), study.seed)
    _stage_design(edit, phrases, [pair for pair in pairs if min(pair) < len(new)])
    note = (
        "The new phrases are too few to pair among themselves, so they meet older ones too."
        if short
        else "The new phrases are paired among themselves; the existing pairs are unchanged."
    )
    return [note, *_scaled_down(len(phrases), per_side_of(study))]


def _scaled_down(phrases: int, wanted: int) -> list[str]:
    if (per_side := feasible_per_side(phrases, wanted)) == wanted:
        return []
    result = f"each appears {counted(per_side, 'time')} on each side"
    return [
        f"The design is scaled down: {wanted} showings on each side need {2 * wanted + 1} "
        f"phrases. With {phrases}, {result if per_side else 'there is one pair'}."
    ]


def _stage_design(edit: Edit, phrases: list[Phrase], pairs: list[tuple[int, int]]) -> None:
    ids = [pk for pk, _ in phrases]
    encoded = [as_json(text) for _, text in phrases]
    # Shuffled pairs with rising keys are dealt in as random an order as pairs with random keys,
    # and each transaction then writes a few pages of the index instead of thousands.
    random.Random(edit.study.seed).shuffle(pairs)
    keys = sorted(random.random() for _ in pairs)
    rows = (
        (f"[{encoded[a]},{encoded[b]}]", ids[a], ids[b], key)
        for (a, b), key in zip(pairs, keys, strict=True)
    )
    names = ["options", "left_id", "right_id", "shuffle"]
    edit.insert_items(names, _reporting(edit, rows, len(pairs)))


def _reporting(edit: Edit, rows: Iterable[tuple], total: int) -> Iterator[tuple]:
    return with_progress(rows, total, edit.run.within(0.7, 0.9).progress, "Storing the pairs")


def _check_size(pairs: int) -> None:
    if pairs > MAX_PAIRS:
        raise InputError(f"That makes {pairs:,} pairs; at most {MAX_PAIRS:,} can be added at once.")
