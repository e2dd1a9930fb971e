"""The start of an exported pipeline: from rows as pandas reads them to the typed columns that were trained on.

One row read alone gets other dtypes than the whole file did, so nothing here trusts the dtype that it is given.
"""

import re
import unicodedata
from functools import partial
from itertools import groupby
from operator import attrgetter, itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import check_array

from core.formula.truth import WORDS, truth_of
from core.parts import by_columns, calling, chained, derive, pick
from core.pipeline.columns import unique
from core.recipe.recipe import Recipe
from core.steps.catalog import STEPS
from core.table.notation import markers
from core.table.notation.numbers import BARE_SECONDS, misplaced_mark, parse_numbers
from core.table.notation.spelling import FORMULA_START, GUARD, Repair, Spelling
from core.table.table import Derivation, Table

_SPACES = r"^\s+|\s+$"
_SPACES_AND_GUARD = f"^'(?={FORMULA_START})|{_SPACES}"
_MOMENT = re.compile(
    r"(?=.)((?P<day>\d{4}-\d\d-\d\d)( |$))?"
    r"((?P<hour>\d\d?)(?P<minutes>:[0-5]\d)((?P<seconds>:[0-5]\d)(\.(?P<fraction>\d+))?)?"
    r"(?(day)(?P<zone>Z|[+-]\d\d:?\d\d)?))?"
)


def typings(table: Table, columns: list[str]) -> list[tuple[Pipeline, list[str]]]:
    """What gives raw cells their type, once for all the columns that are written alike."""
    alike: dict[str, tuple[Pipeline, list[str]]] = {}
    for name in columns:
        spelling = table.spellings[name]
        parsed = spelling.kind in ("numeric", "datetime")
        aliases = {} if parsed else _aliases(table.frame[name], spelling)
        answers = [] if parsed else _yes_and_no(table.frame[name], spelling)
        # Our own CSV files put an apostrophe before a formula. It comes off, unless the training file had such cells.
        guarded = any(re.match(GUARD[0], text) for text in spelling.missing) or (
            not parsed and bool(table.frame[name].cat.categories.str.match(GUARD[0]).any())
        )
        key = repr((spelling.kind, spelling.missing, spelling.repairs, spelling.durations, aliases, answers, guarded))
        if key not in alike:
            alike[key] = _typing(spelling, aliases, answers, _SPACES if guarded else _SPACES_AND_GUARD), []
        alike[key][1].append(name)

    return list(alike.values())


def spelled_as(table: Table, columns: list[str]) -> dict[str, str]:
    """Our names for these columns, under the names that pandas, or our own CSV files, would give them."""
    wanted = set(columns)
    guarded = {f"'{name}": name for name in columns if re.match(FORMULA_START, name) and f"'{name}" not in table.kinds}
    return {raw: name for raw, name in table.origin.spelled.items() if name in wanted} | guarded


def front_parts(table: Table, columns: list[str]) -> list[tuple[str, Any]]:
    """Fitted parts that pick these columns by name and give them the table's types."""
    groups = [
        (f"{table.kinds[names[0]]}-{i}", typing, names) for i, (typing, names) in enumerate(typings(table, columns), 1)
    ]
    typing = by_columns(groups).set_output(transform="pandas").fit(table.frame[columns].head(1))
    picking = pick(columns, spelled_as(table, columns)).fit(table.frame[columns].head(1))
    return [("columns", picking), ("types", typing), ("order", FunctionTransformer(itemgetter(columns)))]


def derived_parts(derivations: list[Derivation]) -> list[tuple[str, Any]]:
    """A part for each step that computes columns, named by its kind."""
    parts: dict[str, Any] = {}
    for (_, kind), columns in groupby(derivations, attrgetter("step")):
        each = [derive(how.name, how.function) for how in columns]
        parts[unique(kind, parts, "{}-{}")] = each[0] if len(each) == 1 else make_pipeline(*each)
    return list(parts.items())


def unfolded(pipeline: Any) -> Any:
    """With the front's parts as steps of their own, as the first bundles have them."""
    if isinstance(pipeline, Pipeline) and pipeline.steps[0][0] == "front":
        return Pipeline([*pipeline[0].steps, *pipeline.steps[1:]])
    return pipeline


def typed_by(pipeline: Pipeline, rows: pd.DataFrame) -> pd.DataFrame:
    """What an exported pipeline's front gives, in a fraction of its time.

    It types each cell by itself, so columns that are written alike can go through as one, and each text only once.
    """
    pipeline = unfolded(pipeline)
    rows, blocks = pipeline["columns"].transform(rows), []
    dtypes = rows.dtypes.to_dict()
    for _, typing, names in pipeline["types"].transformers_:
        for dtype in dict.fromkeys(dtypes[name] for name in names):
            alike = [name for name in names if dtypes[name] == dtype]
            cells = _typed_cells(typing, _stacked(rows[alike]))
            blocks.append(pd.DataFrame(cells.reshape(len(alike), -1).T, columns=alike, dtype=cells.dtype, copy=False))
    return pipeline["order"].transform(pd.concat(blocks, axis=1))


def _stacked(alike: pd.DataFrame) -> pd.Series:
    if isinstance(dtype := alike.dtypes.iloc[0], np.dtype):
        return pd.Series(alike.to_numpy().ravel("F"), dtype=dtype, copy=False)
    return pd.concat([column for _, column in alike.items()], ignore_index=True)


def _typed_cells(typing: Pipeline, cells: pd.Series) -> np.ndarray:
    repeated = cells.dtype == "str" or cells.dtype.kind in "Mm"  # among objects, 1 would pass for 1.0 and for True
    codes, distinct = pd.factorize(cells, use_na_sentinel=False) if repeated else (slice(None), cells)
    frame = pd.DataFrame({"cells": distinct})
    for _, step in typing.steps:
        frame = step.func(frame)
    return frame["cells"].to_numpy()[codes]


def gaps_among(pipeline: Pipeline, name: str, texts: list[str]) -> list[str]:
    """Those of the texts that an exported pipeline takes for gaps, as it does its training file's own odd cells."""
    groups = getattr(unfolded(pipeline).named_steps.get("types"), "transformers_", [])
    cells = pd.Series(texts, dtype=object)
    return [text for _, typing, names in groups if name in names for text in cells[typing["gaps"].func(cells).isna()]]


def history_guard(recipe: Recipe) -> list[tuple[str, Any]]:
    """A part that refuses a single row, with the reason, if a step looks at a row's neighbours."""
    entries = [STEPS[place.step.kind] for place in recipe.places() if place.step.enabled]
    if not (labels := [entry.label for entry in entries if entry.in_order]):
        return []
    reason = f"the step {labels[0]}, which needs the neighbouring rows. Score the row together with its history"
    check = partial(check_array, ensure_min_samples=2, ensure_2d=False, estimator=reason)
    return [("history", FunctionTransformer(itemgetter(chained(len, partial(np.ones, dtype=bool), check))))]


def _typing(spelling: Spelling, aliases: dict[str, Any], answers: list[Repair], trimmed: str) -> Pipeline:
    gaps = ("gaps", _replacing("^(?:" + "|".join(map(re.escape, spelling.missing)) + ")$", np.nan))
    repairs = [(f"repair-{i}", _replacing(*repair)) for i, repair in enumerate(spelling.repairs, 1)]
    trim, text = ("trim", _replacing(trimmed, "")), ("text", calling("astype", "str"))
    if spelling.durations:
        steps = [text, trim, gaps, ("bare", _replacing(*BARE_SECONDS)), ("spans", calling("apply", pd.to_timedelta))]
        steps.append(("seconds", calling("div", np.timedelta64(1, "s"))))
    elif spelling.kind == "numeric":
        if misplaced := misplaced_mark(spelling.repairs, spelling.decimal or "."):
            repairs.insert(misplaced[0], ("marks", _replacing(misplaced[1], r"not written as in training: \1")))
        steps = [("plain", _without_categoricals()), trim, gaps, *repairs, ("float", calling("astype", "float64"))]
        own = pa.array([marker for marker in spelling.missing if marker not in markers.AMONG_VALUES], pa.string())
        if sentinels := [float(value) for value in parse_numbers(own, spelling.decimal or ".") if np.isfinite(value)]:
            steps.append(("sentinels", calling("replace", sentinels, np.nan)))
    elif spelling.kind == "datetime":
        steps = [text, trim, gaps, *repairs, ("dates", calling("apply", pd.to_datetime, format="mixed", utc=True))]
        steps.append(("zone", calling("apply", np.asarray, dtype="datetime64[us]")))
    else:
        respell = methodcaller("mask", methodcaller("isin", list(aliases)), methodcaller("map", aliases))
        steps = [text, trim, *([("spellings", calling("apply", respell))] if aliases else []), gaps]
        steps += [(f"answer-{i}", _replacing(*answer)) for i, answer in enumerate(answers, 1)]
        steps.append(("categories", calling("astype", object)))
    return Pipeline([(name, step.set_params(feature_names_out="one-to-one")) for name, step in steps])


def _without_categoricals() -> FunctionTransformer:
    """Numbers stay as they are; a Categorical, whose values cannot be replaced freely, becomes a plain column."""
    return calling("apply", np.asarray)


def _replacing(pattern: str, replacement: Any) -> FunctionTransformer:
    """Acts on text cells only, so numbers that pandas has already parsed pass unchanged."""
    return calling("replace", pattern, replacement, regex=True)


def _yes_and_no(column: pd.Series, spelling: Spelling) -> list[Repair]:
    """What turns any word for yes or no into the column's own, if it holds such answers."""
    levels, declared = column.cat.categories, spelling.kind == "boolean"
    if len(levels) > 2 or (meanings := truth_of(levels, declared)) is None:
        return []
    own = {meanings[level.lower()]: level for level in levels}
    if len(own) < (len(levels) if declared else 2):
        return []
    # N and S may be north and south, beside which NE and O are no answers.
    words = WORDS | meanings if declared or any(len(level) > 1 for level in levels) else meanings
    said = {truth: "|".join(re.escape(word) for word in words if words[word] == truth) for truth in own}
    return [(f"(?i)^(?:{said[truth]})$", level.replace("\\", r"\\")) for truth, level in own.items()]


def _aliases(column: pd.Series, spelling: Spelling) -> dict[str, Any]:
    """The level that each other spelling stands for: `47` for `0047`, `3.0` for `3`, `True` for `TRUE`."""
    if spelling.kind == "text":
        return {}
    known = {**{level: level for level in column.cat.categories}, **spelling.aliases}
    meanings: dict[str, set[str]] = {}
    for text, level in {**known, **dict.fromkeys(spelling.missing[1:], "")}.items():
        for other in sorted(_resaved(text, spelling.kind == "boolean")):
            meanings.setdefault(other, set()).add(level)
    certain = {text: levels.pop() for text, levels in meanings.items() if len(levels) == 1 and text not in known}
    return {**certain, **spelling.aliases}


def _resaved(text: str, boolean: bool) -> set[str]:
    """What pandas, a spreadsheet or a typed file may make of a level."""
    if boolean or text.lower() in ("true", "false"):
        return {text.lower(), text.upper(), text.capitalize()}
    if not text.isascii():
        return {unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)}
    if moment := _MOMENT.fullmatch(text):
        return _moments(**moment.groupdict(""))
    pointed = re.sub(r"^(-?[0-9]+),([0-9]{1,2})$", r"\1.\2", text)  # three digits may be thousands
    if not re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?", pointed):
        return set()
    value = float(pointed)
    if whole := re.fullmatch(r"([-+]?[0-9]{1,30})(\.0*)?", pointed):
        return {str(value), str(int(whole[1])), *([_in_parquet(value)] if 1e10 <= abs(value) < 1e15 else [])}
    if value.is_integer():
        return {str(value), *([str(int(value))] if 1e10 <= abs(value) < 1e15 else [])}
    found = {str(value), re.sub(r"\.([0-9]{1,2})$", r",\1", str(value)), _in_parquet(value)}
    if abs(value) < 1e7 and value in (float(narrow := np.float32(value)), float(str(narrow))):
        found |= {str(narrow), _in_parquet(float(narrow))}
    return found


def _in_parquet(value: float) -> str:
    return pa.scalar(value).cast(pa.string()).as_py()


def _moments(day: str, hour: str, minutes: str, seconds: str, fraction: str, zone: str) -> set[str]:
    """A date, a time of day or both. Parquet gives as many decimals of a second as its unit has."""
    fraction = fraction.rstrip("0")
    ends = {f"{seconds or ':00'}.{fraction.ljust(digits, '0')}" for digits in (3, 6, 9)}
    if not fraction:
        ends |= {seconds or ":00", *([""] if seconds in ("", ":00") else [])}
    times = {f"{hour.zfill(2)}{minutes or ':00'}{end}" for end in ends}
    if not day:
        return times | {time.removeprefix("0") for time in times if "." not in time}
    zones = {"Z", "+00:00", "+0000"} if zone in ("Z", "+00:00", "+0000") else {zone.replace(":", "")}
    zones |= {re.sub(r"(\d\d)(\d\d)", r"\1:\2", each) for each in zones}
    return {f"{day} {time}{each}" for time in times for each in zones} | (
        {day} if "00:00" in times and not zone else set()
    )
