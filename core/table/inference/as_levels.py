"""Columns that stay as written: categories, booleans, identifiers and free text."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.errors import FoldwiseError
from core.phrases import listed, quoted
from core.portable.ordering import natural_order
from core.table.inference.draft import Draft, Typed
from core.table.notation import markers, numbers
from core.table.notation.spelling import Spelling
from core.table.notes import Fix
from core.table.options import Kind

BOOLEAN_PAIRS = (("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"), ("falsch", "wahr"), ("faux", "vrai"))
_MOST_COMPARED = 50_000
"""Past this many levels, they are neither sorted nor searched for near-twins."""
_LONG_REPEATS = 200
"""Bytes in an average row."""


def is_boolean(draft: Draft) -> bool:
    if len(draft.texts) > 6:
        return False
    answers = draft.text.values.filter(~draft.text.among(draft.missing(markers.AMONG_VALUES)))
    words = {text.lower() for text in answers.to_pylist()}
    # Beside yes and no, "None" or "N/A" may be a third answer; beside true and false it is a gap.
    third_answer = draft.text.among(["None", "none", "nil"]).any() and not words <= set(BOOLEAN_PAIRS[0])
    return not third_answer and (words <= set(BOOLEAN_PAIRS[0]) or any(words == set(pair) for pair in BOOLEAN_PAIRS))


def as_levels(draft: Draft, kind: Kind | None) -> Typed:
    missing = draft.missing(markers.AMONG_VALUES) if kind == "boolean" else _markers_among_text(draft)
    is_gap = draft.text.among(missing)
    levels, counts = draft.text.values.filter(~is_gap), draft.text.counts[~is_gap]
    draft.note_markers(is_gap, None if kind == "boolean" else _keep_fix(draft, is_gap))
    kind = kind or _kind_of(draft, levels, counts)

    aliases: dict[str, str] = {}
    if kind in ("categorical", "boolean") and len(levels) <= _MOST_COMPARED:
        twins = _twins(levels, counts)
        if kind == "boolean" or draft.options.merge:
            aliases = twins
            if twins:
                draft.say(f"merged spellings such as {_pair(twins)}.")
        elif twins:
            message = f"some categories differ only by case or spacing, such as {_pair(twins)}."
            draft.say(message, check=True, fix=draft.fix("Merge them", merge=True))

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
        draft.say("taken for an identifier, as nearly every row differs. Models leave it out.")
        return "identifier"
    return "categorical"


def _twins(levels: pa.Array, counts: np.ndarray) -> dict[str, str]:
    """For levels that differ only by case, spacing, a last full stop or Unicode form, the commonest spelling."""
    keys = pc.replace_substring_regex(pc.utf8_lower(pc.utf8_normalize(levels, "NFKC")), r"\s+|\.$", "")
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
