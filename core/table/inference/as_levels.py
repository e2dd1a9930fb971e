"""Columns that stay as written: categories, booleans, identifiers and free text."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.errors import FoldwiseError
from core.phrases import listed, quoted
from core.portable.ordering import natural_order
from core.table.inference.apostrophes import apostrophes, without_apostrophes
from core.table.inference.draft import Draft, Typed
from core.table.inference.letter_case import letter_case, mixed_answers
from core.table.notation import markers, numbers
from core.table.notation.spelling import Spelling
from core.table.notes import Fix
from core.table.options import Kind

BOOLEAN_PAIRS = (("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"), ("falsch", "wahr"), ("faux", "vrai"))
_OTHER_PAIRS = (("nein", "ja"), ("non", "oui"), ("no", "sí"), ("no", "si"), ("não", "sim"), ("0", "1"))
_ANSWERS = {text for pair in (*BOOLEAN_PAIRS, *_OTHER_PAIRS) for word in pair for text in (word, word[0])}
_FEW_ANSWERS, _MOST_ANSWERS = 6, 60
"""How many spellings a yes and a no may have, without the rule `letter_case` and with it."""
_MOST_COMPARED = 50_000
"""Past this many levels, they are neither sorted nor searched for near-twins."""
_LONG_REPEATS = 200
"""Bytes in an average row."""


def is_boolean(draft: Draft) -> bool:
    if len(draft.texts) > _FEW_ANSWERS and not _may_be_answers(draft.texts):
        return False
    answers = draft.text.values.filter(~draft.text.among(draft.missing(markers.AMONG_VALUES)))
    words = {text.lower() for text in answers.to_pylist()}
    # Beside yes and no, "None" or "N/A" may be a third answer; beside true and false it is a gap.
    third_answer = draft.text.among(["None", "none", "nil"]).any() and not words <= set(BOOLEAN_PAIRS[0])
    if draft.wants("letter_case") is not False and _mixed_answers(answers):
        return not third_answer
    a_pair = words <= set(BOOLEAN_PAIRS[0]) or any(words == set(pair) for pair in BOOLEAN_PAIRS)
    return a_pair and len(draft.texts) <= _FEW_ANSWERS and not third_answer


def as_levels(draft: Draft, kind: Kind | None) -> Typed:
    if (guess := apostrophes(draft)) and draft.takes(guess):
        draft = without_apostrophes(draft)
    missing = draft.missing(markers.AMONG_VALUES) if kind == "boolean" else _markers_among_text(draft)
    is_gap = draft.text.among(missing)
    levels, counts = draft.text.values.filter(~is_gap), draft.text.counts[~is_gap]
    draft.note_markers(is_gap, None if kind == "boolean" else _keep_fix(draft, is_gap))
    kind = kind or _kind_of(draft, levels, counts)

    compared = kind in ("categorical", "boolean") and len(levels) <= _MOST_COMPARED
    aliases = _as_named(draft, levels, _aliases(draft, kind, levels, counts)) if compared else {}
    named = pa.array([aliases.get(text, text) for text in levels.to_pylist()], pa.string()) if aliases else levels
    categories = _sorted(pc.unique(named) if aliases else named)
    if kind == "boolean" and len(categories) > 2:
        raise FoldwiseError(
            f"{quoted(draft.name)} cannot be boolean: it has {len(categories):,} different values, "
            f"such as {listed(categories[:3].to_pylist())}. Make it categorical."
        )
    codes = np.full(len(is_gap), -1, dtype=np.int32)
    codes[~is_gap] = np.arange(len(named)) if categories is named else pc.index_in(named, categories).to_numpy()
    dtype = _dtype_of(pd.Index(categories.to_pandas(), dtype=_storage(levels, counts)))
    values = pd.Categorical.from_codes(codes[draft.text.codes], dtype=dtype, validate=False)
    return Typed(values, Spelling(kind, missing, aliases=aliases))


def _dtype_of(categories: pd.Index) -> pd.CategoricalDtype:
    if len(categories) <= _MOST_COMPARED:
        return pd.CategoricalDtype(categories)
    # The constructor would make a Python string of each id to prove them distinct. Unpickling takes that on trust.
    dtype = pd.CategoricalDtype()
    dtype.__setstate__({"categories": categories, "ordered": False})
    return dtype


def _storage(levels: pa.Array, counts: np.ndarray) -> pd.StringDtype:
    """Whatever takes the column as an array gets a copy of an Arrow text for each row, but shares a Python one."""
    repeats = (counts - 1) @ pc.binary_length(levels).to_numpy()
    return pd.StringDtype("python" if repeats > _LONG_REPEATS * counts.sum() else "pyarrow", na_value=np.nan)


def _markers_among_text(draft: Draft) -> tuple[str, ...]:
    missing = draft.missing((*markers.EVERYWHERE, *(m for m in markers.BY_HABIT if m in draft.habits.markers)))
    if draft.options.missing is None:
        held = draft.text.values.filter(draft.text.among([m for m in markers.BY_HABIT if m not in missing])).to_pylist()
        if held:
            draft.in_doubt = True
            fix = draft.fix("Read as missing", also_missing=(*draft.options.also_missing, *held))
            draft.say(f"kept {listed(held)} as a category, since no number column uses it for a gap.", fix=fix)
    return missing


def _keep_fix(draft: Draft, is_gap: np.ndarray) -> Fix | None:
    return draft.fix("Keep as a category", missing=()) if draft.options.missing is None and is_gap.any() else None


def _kind_of(draft: Draft, levels: pa.Array, counts: np.ndarray) -> Kind:
    rows = counts.sum()
    if rows >= 10 and len(levels) * 2 > rows and pc.mean(pc.count_substring(levels[:1000], " ")).as_py() >= 3:
        return "text"
    if rows >= 10 and len(levels) >= rows * 0.95:
        fix = draft.fix("Read it as categories", kind="categorical")
        draft.say("taken for an identifier, as nearly every row differs. Models leave it out.", fix=fix)
        return "identifier"
    return "categorical"


def _aliases(draft: Draft, kind: Kind, levels: pa.Array, counts: np.ndarray) -> dict[str, str]:
    """The level that each other spelling is read as."""
    near = pc.replace_substring_regex(pc.utf8_lower(pc.utf8_normalize(levels, "NFKC")), r"\s+|\.$", "")
    twins, answers = _twins(levels, counts, near), _mixed_answers(levels)
    if answers and draft.takes(mixed_answers(by_answer := _twins(levels, counts, answers))):
        return by_answer
    if not twins:
        return {}
    if kind == "boolean" or draft.options.merge:
        draft.say(f"merged spellings such as {_pair(twins)}.")
        return twins
    by_case = _twins(levels, counts, pc.utf8_lower(levels))
    taken = bool(by_case) and not answers and draft.takes(letter_case(by_case, levels.to_pylist(), counts))
    if others := {text: usual for text, usual in twins.items() if text not in by_case}:
        message = f"some categories differ only by spacing or the like, such as {_pair(others)}."
        draft.say(message, check=True, fix=draft.fix("Merge them", merge=True))
    return by_case if taken else {}


def _as_named(draft: Draft, levels: pa.Array, aliases: dict[str, str]) -> dict[str, str]:
    """With the spellings that the recipe knows levels by, in place of the commonest."""
    if not (named := {level.casefold(): level for level in draft.options.spellings}):
        return aliases
    read = {text: aliases.get(text, text) for text in levels.to_pylist()}
    wanted = {level: named[text.casefold()] for text, level in read.items() if text.casefold() in named}
    return {text: now for text, level in read.items() if (now := wanted.get(level, level)) != text}


def _may_be_answers(texts: pa.Array) -> bool:
    return 2 < len(texts) <= _MOST_ANSWERS and texts[0].as_py().lower() in _ANSWERS


def _mixed_answers(levels: pa.Array) -> pa.Array | None:
    """Whether each level means yes, if they are a yes and a no in more than two words, or in many cases."""
    if not _may_be_answers(levels):
        return None
    words = [text.lower() for text in levels.to_pylist()]
    pairs = [(no, yes) for no, yes in BOOLEAN_PAIRS if len(no) > 1 and (no in words or yes in words)]
    pairs += [(no, yes) for no, yes in _OTHER_PAIRS if yes in words]
    # A letter must be short for a word that is there, or for its opposite: T beside yes and no may stand for anything.
    known = {text: word == yes for no, yes in pairs for word in (no, yes) for text in (word, word[0])}
    meanings = list(map(known.get, words))
    mixed = len(set(words)) > 2 or len(words) > _FEW_ANSWERS
    return pa.array(meanings) if mixed and set(meanings) == {False, True} else None


def _twins(levels: pa.Array, counts: np.ndarray, keys: pa.Array) -> dict[str, str]:
    """For levels that share a key, the commonest spelling."""
    if len(pc.unique(keys)) == len(levels):
        return {}
    usual: dict[str, str] = {}
    order = np.argsort(-counts, kind="stable")
    pairs = zip(levels.take(order).to_pylist(), keys.take(order).to_pylist(), strict=True)
    return {text: usual[key] for text, key in pairs if usual.setdefault(key, text) != text}


def _pair(twins: dict[str, str]) -> str:
    return listed(next(iter(twins.items())))


def _sorted(levels: pa.Array) -> pa.Array:
    """In natural order: 2 before 10."""
    if len(levels) > _MOST_COMPARED:
        return levels
    if (values := numbers.plain_numbers(levels)) is not None:
        return levels.take(np.argsort(values, kind="stable"))
    return pa.array(sorted(levels.to_pylist(), key=natural_order), pa.string())
