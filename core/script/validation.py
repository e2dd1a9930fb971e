"""The split, the folds and the scores as source: scikit-learn's own calls where they give the same rows."""

from collections.abc import Iterator
from dataclasses import asdict
from types import SimpleNamespace
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn import model_selection as ms

from core.evaluation.choosing import search_optimism
from core.evaluation.tradeoff import cut_by_the_others
from core.phrases import natural_order
from core.pipeline import schemes, splits
from core.pipeline.dataset import Dataset, group_codes, moments
from core.pipeline.fitter import gives_probabilities
from core.recipe.recipe import CrossValidation, Model, Recipe, Split
from core.script.literals import Code, Writer


def group_levels(dataset: Dataset, recipe: Recipe, write: Writer) -> tuple[list[str], list[str]]:
    """Lines for before and for after the table steps. They number the groups as the app does, for the same split."""
    for name in recipe.with_role("group"):
        column, own = dataset.table.frame[name], f"rows[{name!r}]"
        if column.dtype.kind in "fM":
            return [], [f"groups = {write.call(group_codes, Code(own))}"]
        levels, known = list(column.cat.categories), Code(f"{own}.dropna().unique()")
        codes = (
            f"groups = {write.call(group_codes, Code(f'{own}.map({{level: i for i, level in enumerate(levels)}})'))}"
        )
        for key in (None, natural_order, float):
            if _is_sorted(levels, key):
                return [], [f"levels = {write.call(sorted, known, **({'key': key} if key else {}))}", codes]
        return [f"levels = {known}"], [codes]
    return [], []


def _is_sorted(levels: list[str], key: Any) -> bool:
    try:
        return sorted(levels, key=key) == levels
    except ValueError:
        return False


def split_lines(dataset: Dataset, recipe: Recipe, write: Writer, whole_structure: bool) -> Iterator[str]:
    """They define `train`, `test` and `folds`, as positions."""
    structure, split = dataset.structure, recipe.split
    cv, grouped = schemes.in_effect(recipe.cv, structure), structure.groups is not None
    holdout, splitter = _plain_holdout(dataset, split, write), _plain_splitter(dataset, cv, split.seed)
    if whole_structure or not holdout or not (splitter or cv.scheme in ("leave_one_out", "bootstrap", "interleaved")):
        fields: dict[str, Any] = (
            {"classes": Code("np.unique(y, return_inverse=True)[1]")} if dataset.schema.classes else {}
        )
        fields |= {"groups": Code("groups")} if grouped else {}
        for name in recipe.with_role("time"):
            fields |= {"times": write.call(moments, Code(f"rows[{name!r}]")), "gap": split.gap}
        yield f"structure = {write.call(splits.Structure, Code('len(y)'), **fields)}"
    if not holdout:
        holdout = write.call(splits.hold_out, Code("structure"), write.call(Split, **split.model_dump()), [])
    yield f"train, test = {holdout}"
    units = Code("groups[train]" if grouped else "np.arange(len(train))")
    if cv.scheme == "interleaved":
        yield f"folds = {write.call(schemes.leaving_out, Code(f'X.index[train] % {cv.folds}'))}"
    elif cv.scheme == "leave_one_out":
        yield f"folds = {write.call(schemes.leaving_out, units)}"
    elif cv.scheme == "bootstrap":
        yield f"folds = {write.call(schemes.bootstrap, units, cv.rounds, split.seed)}"
    else:
        if splitter:
            folds = f"list({splitter(write)}.split(train, y.iloc[train]{', groups[train]' * grouped}))"
        else:
            settings = write.call(CrossValidation, **cv.model_dump(exclude_defaults=True))
            folds = write.call(splits.folds_of, Code("structure.of(train)"), settings, split.seed, [])
        yield f"folds = {folds}{'[-1:]' * (cv.scheme == 'holdout')}"


def _plain_holdout(dataset: Dataset, split: Split, write: Writer) -> str | None:
    structure, everyone = dataset.structure, Code("np.arange(len(y))")
    if not split.test_size:
        return f"{everyone}, np.arange(0)"
    if structure.times is not None:
        return None
    if structure.groups is not None:
        splitter = write.call(ms.GroupShuffleSplit, 1, test_size=min(split.test_size, 0.66), random_state=split.seed)
        return f"next({splitter}.split(X, groups=groups))"
    if structure.classes is None:
        return write.call(ms.train_test_split, everyone, test_size=split.test_size, random_state=split.seed)
    sizes = np.bincount(structure.classes)
    if sizes.min() < 2 or min(len(dataset.test), len(dataset.train)) < len(sizes):
        return None
    return write.call(
        ms.train_test_split, everyone, test_size=split.test_size, random_state=split.seed, stratify=Code("y")
    )


def _plain_splitter(dataset: Dataset, cv: CrossValidation, seed: int) -> Any:
    """A function of the writer, or None where the folds adapt to the rows in a way of our own."""
    structure = dataset.structure.of(dataset.train)
    if structure.times is not None or (structure.groups is not None and cv.repeats > 1):
        return None
    if structure.groups is not None:
        kind, most = "GroupKFold", len(np.unique(structure.groups))
    elif structure.classes is not None and cv.stratify:
        kind, most = "StratifiedKFold", np.sort(np.bincount(structure.classes, minlength=2))[-2]
    else:
        kind, most = "KFold", structure.rows // 2
    if most < cv.folds:
        return None
    if cv.repeats > 1:
        return lambda write: write.call(
            getattr(ms, f"Repeated{kind}"), n_splits=cv.folds, n_repeats=cv.repeats, random_state=seed
        )
    return lambda write: write.call(
        getattr(ms, kind), cv.folds, **({"shuffle": True, "random_state": seed} if cv.shuffle else {})
    )


def score_lines(dataset: Dataset, recipe: Recipe, model: Model, write: Writer) -> tuple[str, list[str]]:
    """Two functions, and the lines that print the scores with them."""
    target, scheme = dataset.needing_target(), schemes.in_effect(recipe.cv, dataset.structure).scheme
    pair, answers = (Code("found['actual']"), Code("found['predicted']")), "'actual': y, 'predicted': model.predict(X)"
    functions = {"r2": metrics.r2_score, "rmse": metrics.root_mean_squared_error, "mae": metrics.mean_absolute_error}
    if target.classes:
        functions = {"accuracy": metrics.accuracy_score, "balanced_accuracy": metrics.balanced_accuracy_score}
    scores = {name: write.call(function, *pair) for name, function in functions.items()}
    if target.positive is not None:
        of_class = {"pos_label": target.classes[target.positive], "zero_division": 0}
        scores |= {
            name: write.call(getattr(metrics, f"{name}_score"), *pair, **of_class)
            for name in ("precision", "recall", "f1")
        }
        scores["roc_auc"] = write.call(metrics.roc_auc_score, Code("found['positive']"), Code("found['score']"))
        decision = "model.decision_function(X)" if target.positive else "-model.decision_function(X)"
        ranked = f"model.predict_proba(X)[:, {target.positive}]" if gives_probabilities(model) else decision
        answers += f", 'row': judged_on, 'positive': y == {write(of_class['pos_label'])}, 'score': {ranked}"
    elif target.classes:
        scores["f1_macro"] = write.call(metrics.f1_score, *pair, average="macro")
    definitions = f'''
def held_out(X, y, fitted_on, judged_on):
    """Fit on some rows, and predict others."""
    model = fit(X.iloc[fitted_on], y.iloc[fitted_on])
    X, y = X.iloc[judged_on], y.iloc[judged_on]
    return pd.DataFrame({{{answers}}})


def scores(found):
    return pd.Series({write(scores)})
'''
    lines = ["answers = [held_out(X, y, train[a], train[b]) for a, b in folds]"]
    if scheme == "leave_one_out":
        lines.append("answers = [pd.concat(answers)]")
    lines.append("cv = pd.DataFrame(map(scores, answers))")
    columns = "'cv mean': cv.mean(), 'cv std': cv.std(ddof=0)"
    if len(dataset.test):
        columns += ", 'test': scores(held_out(X, y, train, test))"
    if allowing := _estimate_lines(dataset, recipe, model, list(scores), write):
        columns += ", 'estimate': estimate"
    return definitions, [*lines, *allowing, f"print(pd.DataFrame({{{columns}}}).to_string())"]


def _estimate_lines(dataset: Dataset, recipe: Recipe, model: Model, names: list[str], write: Writer) -> list[str]:
    """They define `estimate`, if anything was chosen on the folds."""
    target, optimism = dataset.needing_target(), search_optimism(dataset, recipe)
    lines, estimate = [], "cv.mean()"
    if model.threshold is not None and recipe.threshold_rule and target.positive is not None:
        groups = None if dataset.structure.groups is None else Code("groups")
        arguments = Code("answers"), model.threshold, Code("rule"), gives_probabilities(model), groups
        yes, no = (write(target.classes[each]) for each in (target.positive, 1 - target.positive))
        lines += [
            "# These folds chose the threshold, so each is cut where the others would have cut.",
            f"rule = {write.call(SimpleNamespace, **asdict(recipe.threshold_rule))}",
            f"for found, flagged in zip(answers, {write.call(cut_by_the_others, *arguments)}):",
            f"    found['predicted'] = np.where(flagged, {yes}, {no})",
        ]
        estimate = "pd.DataFrame(map(scores, answers)).mean()"
    if optimism is not None:
        lines += [
            "# A search picked the parameters on these folds. Its winner led the other folds' picks by so much.",
            f"optimism = pd.Series({write({name: optimism.get(name, 0.0) for name in names})})",
        ]
        estimate = f"({estimate} - optimism).clip(lower=0)" if target.classes else f"{estimate} - optimism"
    return [*lines, f"estimate = {estimate}"] if lines else []
