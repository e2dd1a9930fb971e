"""Entities, such as customers, that training has already met. No test row's target is read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from core.advice.finding import Finding, Kind, figures, to_ignore
from core.advice.overlaps.naming import FEW_ROWS, Entities, is_named, is_ordinary, is_period, may_be_entities
from core.advice.overlaps.recognition import Gap, gap_of
from core.advice.overlaps.regrouping import regrouped, regrouped_with_gaps
from core.advice.overlaps.second_names import SAME, codes_of, count_pairs, is_label, second_names, settles
from core.advice.sample import Sample, as_numbers, explained, outcomes
from core.errors import FoldwiseError
from core.phrases import counted, listed, percent, quoted
from core.portable.group_codes import group_codes
from core.recipe.recipe import CrossValidation, Recipe

CONSTANT = 0.9
"""If this share of the target's variance lies between the entities, one row of each gives the others away."""
GAP, GAP_IF_LARGE = 0.05, 0.15
"""The skill that is lost on new entities. New rows often share a large one, such as a school or a shop."""
FEWEST_ENTITIES, FEWEST_IF_NAMED = 15, 10
_MOST_CANDIDATES, _MOST_MODELLED, _MOST_ROWS, _MOST_ROWS_EACH, _MOST_COLUMNS = 30, 2, 1500, 50, 100


@dataclass(frozen=True)
class _Overlap:
    name: str
    rows: np.ndarray
    """The training rows of some entities."""
    entities: Entities
    shared: float
    """The share of the test rows whose entity is in training."""
    constancy: float
    nested: bool
    """Whether each of the present groups lies within one entity."""
    ties: bool
    """Whether, moreover, an entity has only a few of them, as a person has a few accounts."""

    @property
    def gives_away(self) -> bool:
        return self.constancy >= CONSTANT


def repeated_entities(sample: Sample, recipe: Recipe) -> Iterator[Finding]:
    """One finding at most, as there is one group role."""
    group = next(iter(recipe.with_role("group")), None)
    names = [name for name in _candidates(sample, recipe) if name != group]
    overlaps = [found for name in names if (found := _overlap(sample, name, group))]
    if group and overlaps and _overlap(sample, group, group):  # new entities will share what cuts across them
        overlaps = [each for each in overlaps if each.nested]
    if recipe.with_role("time") and not group:  # in use, too, the model has met those who come again
        overlaps = [each for each in overlaps if each.gives_away]
    overlaps.sort(key=lambda each: (not _is_named(sample, each.name), not is_label(sample, each.name), -each.constancy))
    for overlap in islice(_unlike_each_other(sample, overlaps), _MOST_MODELLED):
        same = [overlap.name, *second_names(sample, overlap.name, names, overlap.rows)]
        same.sort(key=lambda name: -count_pairs(codes_of(sample.dataset.table.frame[name])))
        gap = _gap(sample, overlap, same, group)
        if overlap.gives_away or _matters(gap, overlap, _is_named(sample, overlap.name)):
            yield _tied(sample, overlap, same, gap, group) if group else _met(sample, recipe, overlap, same, gap)
            return
    if group and group not in sample.dataset.types:
        yield from _still_features(sample, group, [name for name in names if name in sample.dataset.types])


def _candidates(sample: Sample, recipe: Recipe) -> list[str]:
    """Columns that could name an entity, features or not; first those whose names say so."""
    table, numbers = sample.dataset.table, sample.dataset.table.names("numeric")
    values = sample.frame[numbers].head(1000).to_numpy(float)
    whole = [name for name, odd in zip(numbers, (np.floor(values) < values).any(axis=0), strict=True) if not odd]
    spent = {recipe.target, *table.sources(recipe.target or ""), *recipe.with_role("time")}
    names = [
        name
        for name in (*table.names("identifier", "categorical", "text"), *whole[:300])
        if name not in spent and recipe.target not in table.sources(name)
    ]
    names.sort(key=lambda name: not _is_named(sample, name))
    return list(islice((name for name in names if sample.frame[name].nunique() >= FEWEST_IF_NAMED), _MOST_CANDIDATES))


def _is_named(sample: Sample, name: str) -> bool:
    return is_named(name, sample.dataset.table.kinds[name] == "numeric")


def _overlap(sample: Sample, name: str, group: str | None) -> _Overlap | None:
    """If the column's entities are on both sides of the split, and the target depends on them. It fits no model."""
    dataset, (train, test), named = sample.dataset, sample.sides, _is_named(sample, name)
    column = dataset.table.frame[name]
    commonest = sample.frame[name].value_counts().max()
    if is_period(name) or commonest > max((0.2 if named else 0.1) * len(sample.rows), 10):
        return None
    if not named and commonest > 2000 * len(sample.rows) / len(train) + 10:
        return None
    codes = codes_of(column) + 1
    everywhere = np.bincount(codes)[1:]
    everywhere = everywhere[everywhere > 0]
    if not named and not may_be_entities(everywhere, column.dtype.kind == "f"):
        return None
    trained = codes[train]
    sizes = np.bincount(trained, minlength=codes.max() + 1)
    sizes[0] = 0
    shared = float(np.mean(sizes[codes[test]] > 0))
    if shared < (0.05 if group else 0.2) and name != group:
        return None
    rows = _some_entities(train, trained, sizes)
    distinct, entity = np.unique(codes[rows], return_inverse=True)
    if len(rows) < 30 or len(distinct) < (FEWEST_IF_NAMED if named else FEWEST_ENTITIES):
        return None
    aims = outcomes(dataset, rows)
    if not named and explained(entity, aims) < 0.05:
        return None
    entities = Entities(entity, _others(sample, name, rows), aims, everywhere)
    if is_ordinary(name) and not entities.are_a_panel():  # a country is an entity only with a row for each year
        return None
    groups = codes_of(dataset.table.frame[group].iloc[rows]) if group and name != group else None
    nested = groups is not None and settles(groups, entity) >= SAME
    ties = groups is not None and nested and len(np.unique(groups)) <= 3 * len(distinct)
    if not _are_entities(entities, named or (ties and column.dtype.kind != "f"), column.dtype.kind == "f"):
        return None
    if not entities.bear_on_the_target() or (group and not is_label(sample, name)):
        return None
    return _Overlap(name, rows, entities, shared, explained(entity, entities.aims), nested, ties)


def _some_entities(train: np.ndarray, codes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Whole entities, since a sample of rows would hold few of any one. Only a very large one is thinned."""
    random, taken = np.random.default_rng(0), np.zeros(len(sizes), bool)
    order = random.permutation(np.flatnonzero(sizes > 1))
    taken[order[np.minimum(sizes[order], _MOST_ROWS_EACH).cumsum() <= _MOST_ROWS]] = True
    places = np.flatnonzero(taken[codes])
    return train[places[random.random(len(places)) < _MOST_ROWS_EACH / sizes[codes[places]]]]


def _others(sample: Sample, name: str, rows: np.ndarray) -> pd.DataFrame:
    """The features, and the columns that have a role."""
    dataset = sample.dataset
    target = dataset.needing_target().name
    names = dict.fromkeys([*islice(dataset.types, _MOST_COLUMNS), *islice(dataset.table.kinds, _MOST_COLUMNS)])
    frame = dataset.table.frame[[each for each in names if each not in (name, target)]].iloc[rows]
    return pd.DataFrame(
        {each: as_numbers(column) if column.dtype.kind in "fM" else codes_of(column) for each, column in frame.items()},
        range(len(rows)),
    )


def _are_entities(entities: Entities, named: bool, numeric: bool) -> bool:
    if entities.are_copies() and (np.mean(entities.sizes > 1) < 0.7 or (numeric and not named)):
        return False  # some rows were copied whole, which has a finding of its own
    if not numeric:
        return named or entities.are_many_and_small() or entities.have_traits() or entities.are_a_panel()
    if named:
        return entities.are_unordered() or entities.are_a_panel() or entities.are_equal()
    return (entities.are_equal() or entities.have_traits() or entities.are_a_panel()) and entities.are_unordered()


def _unlike_each_other(sample: Sample, overlaps: list[_Overlap]) -> Iterator[_Overlap]:
    """Without those that are only a trait of an earlier one's entities, such as the customer's income."""
    frame = sample.dataset.table.frame
    for position, each in enumerate(overlaps):
        if _is_named(sample, each.name) or all(
            settles(earlier.entities.codes, codes_of(frame[each.name].iloc[earlier.rows])) < SAME
            for earlier in overlaps[:position]
        ):
            yield each


def _gap(sample: Sample, overlap: _Overlap, same: list[str], group: str | None) -> Gap:
    """Between the split as it is, and one that keeps each entity whole."""
    dataset, entities = sample.dataset, overlap.entities
    used = np.array([name in dataset.types and name not in same for name in entities.others], bool)
    units = group_codes(dataset.table.frame[group].iloc[overlap.rows]) if group else np.arange(len(overlap.rows))
    if any(name in dataset.types for name in same):
        marks = entities.codes
    else:
        traits = np.column_stack([np.zeros(len(units)), entities.ranks[:, used & (entities.constancies > 0.99)]])
        marks = np.unique(traits, axis=0, return_inverse=True)[1].ravel()
    return gap_of(entities.ranks[:, used], entities.aims, entities.codes, units, marks)


def _matters(gap: Gap, overlap: _Overlap, named: bool) -> bool:
    if gap.size < (1.65 if named else 2.3) * gap.noise or gap.size * overlap.shared < 0.015:
        return False
    if overlap.entities.usual_size > FEW_ROWS and not overlap.entities.are_a_panel():
        return gap.size >= GAP_IF_LARGE
    # Near the top less will do, if new entities get half as much error again.
    return gap.size >= GAP or (named and gap.size >= (1 - gap.met) / 2)


def _met(sample: Sample, recipe: Recipe, overlap: _Overlap, same: list[str], gap: Gap) -> Finding:
    first, *others = same
    message = _measured(overlap, gap, first)
    if others:
        message += f" The fix also leaves out {listed(others)}, another name for them."
    untimed = [] if _can_split(sample, first) else recipe.with_role("time")
    remedy = "Split by it, not by time" if untimed else "Make it the group"
    edit = partial(regrouped, first, others, untimed, stays=not is_label(sample, first))
    return Finding("group_overlap", tuple(same), message, _scores(overlap, gap), remedy, edit, gap.size)


def _tied(sample: Sample, overlap: _Overlap, same: list[str], gap: Gap, group: str) -> Finding:
    """The group role does not keep these entities on one side."""
    frame, name = sample.dataset.table.frame, same[0]
    message = (
        f"One {quoted(name)} can have several values of the group {quoted(group)}. {_measured(overlap, gap, name)}"
    )
    kind: Kind = "second_name" if overlap.ties else "group_overlap"
    found = Finding(kind, tuple(same), message, _scores(overlap, gap), strength=gap.size)
    codes, groups = codes_of(frame[name]), codes_of(frame[group])
    edit = partial(regrouped, name, same[1:], [group])
    if overlap.nested and (codes < 0).any() and "f" not in (frame[name].dtype.kind, frame[group].dtype.kind):
        codes, edit = np.where(codes < 0, groups + codes.max() + 1, codes), partial(regrouped_with_gaps, same, group)
    mends = not overlap.nested or count_pairs(codes) > count_pairs(groups)
    return replace(found, remedy="Make it the group", edit=edit) if mends and _can_split(sample, name) else found


def _still_features(sample: Sample, group: str, features: list[str]) -> Iterator[Finding]:
    if not features:
        return
    train, frame = sample.dataset.train, sample.dataset.table.frame
    codes = codes_of(frame[group])[train] + 1
    sizes = np.bincount(codes)
    sizes[0] = 0
    if names := second_names(sample, group, features, _some_entities(train, codes, sizes)):
        counts = {name: frame[name].nunique() for name in (group, *names)}
        message = (
            f"The group {quoted(group)} is also named by {listed(names)}, which the model still gets. It can learn "
            f"{counted(counts[names[0]], 'name')} by heart, and will meet none of them again."
        )
        yield to_ignore("second_name", names, message, figures("Distinct values", counts))


def _measured(overlap: _Overlap, gap: Gap, name: str) -> str:
    fixed = ", and one row of each gives the target of its others away" if overlap.gives_away else ""
    measured = (
        f" On {len(overlap.rows):,} training rows, a quick model has a skill of {gap.met:.2f} for those that it has "
        f"met, and {gap.new:.2f} for new ones."
    )
    return (
        f"{percent(overlap.shared).capitalize()} of the test rows have a {quoted(name)} that is also in training"
        f"{fixed}.{'' if _is_masked(overlap, gap) else measured} The score holds only if you will predict for the same "
        "ones."
    )


def _is_masked(overlap: _Overlap, gap: Gap) -> bool:
    """While another column, such as a leak, predicts as well, the gap shows nothing."""
    return overlap.gives_away and gap.size < GAP


def _scores(overlap: _Overlap, gap: Gap) -> pd.Series:
    if _is_masked(overlap, gap):
        return figures("Share", {"Test rows seen before": overlap.shared, "Target fixed by it": overlap.constancy})
    return figures("Skill, from 0 (guessing) to 1", {"Entities met in training": gap.met, "New entities": gap.new})


def _can_split(sample: Sample, name: str) -> bool:
    """Under a time role, the earlier rows of a tested group are left out of training, which may leave none."""
    dataset = sample.dataset
    if dataset.structure.times is None:
        return True
    groups = group_codes(dataset.table.frame[name])
    train = dataset.train[~np.isin(groups[dataset.train], groups[dataset.test])]
    if len(train) < 0.2 * len(dataset.train):
        return False
    try:
        replace(dataset, structure=replace(dataset.structure, groups=groups), train=train).folds(CrossValidation(), [])
    except FoldwiseError:
        return False
    return True
