"""The scores as source: by `cross_validate` where that gives the app's, and otherwise from each fold's answers."""

from dataclasses import asdict
from types import SimpleNamespace

from sklearn.model_selection import cross_validate

from core.evaluation.choosing import search_optimism
from core.export.script.fitting import FitCode
from core.export.script.literals import Code, Writer
from core.export.script.splits import fold_lines
from core.pipeline.dataset import Dataset
from core.pipeline.fitter import gives_probabilities
from core.pipeline.schemes import in_effect
from core.pipeline.target import Target
from core.portable.class_scores import class_scores
from core.portable.fair_cuts import cut_by_the_others
from core.recipe.recipe import Model, Recipe

_BY_METRIC = {
    "regression": [
        "scorers = {'r2': metrics.r2_score, 'rmse': metrics.root_mean_squared_error, "
        "'mae': metrics.mean_absolute_error}",
        "return {name: scorer(y, predicted) for name, scorer in scorers.items()}",
    ],
    "classification": [
        "scores = {name: getattr(metrics, f'{name}_score')(y, predicted) "
        "for name in ('accuracy', 'balanced_accuracy')}",
        "return scores | {'f1_macro': metrics.f1_score(y, predicted, average='macro')}",
    ],
}
_OF_TWO_CLASSES = ["accuracy", "balanced_accuracy", "precision", "recall", "f1"]


def score_code(
    dataset: Dataset, recipe: Recipe, model: Model, fitting: FitCode, write: Writer
) -> tuple[str, list[str]]:
    """Functions, and the lines that print the scores with them."""
    target, pooled = dataset.needing_target(), in_effect(recipe.cv, dataset.structure).scheme == "leave_one_out"
    by_rule = model.threshold is not None and recipe.threshold_rule is not None
    tested = f"{fitting.fit}(X_train, y_train), X_test, y_test"
    write.preamble.imports.add("from sklearn import metrics")
    if fitting.stock and not pooled and not by_rule:
        body = _score_lines(dataset, recipe, "model.predict(X)", _positive_score(target, model), write)
        functions, test = _function("score(model, X, y)", body), f"score({tested})"
        arguments = f"build_pipeline(), X_train, y_train, cv=folds, scoring=score, error_score={'raise'!r}"
        lines = [
            *fold_lines(dataset, recipe, write, as_list=False),
            f"found = {write(cross_validate)}({arguments})",
            "cv = pd.DataFrame({name.removeprefix('test_'): found[name] for name in found if 'test_' in name})",
        ]
    else:
        body = _score_lines(dataset, recipe, "answers['predicted']", "answers['score']", write)
        functions = _function("answers_of(model, X, y)", _answer_lines(target, model, write))
        functions += _function("score(answers)", ["y = answers['actual']", *body])
        test = f"score(answers_of({tested}))"
        lines = [
            *fold_lines(dataset, recipe, write, as_list=True),
            "answers = []",
            "for a, b in folds:",
            f"    model = {fitting.fit}(X_train.iloc[a], y_train.iloc[a])",
            "    answers.append(answers_of(model, X_train.iloc[b], y_train.iloc[b]).assign(row=b))",
            *(["answers = [pd.concat(answers)]"] if pooled else []),
            "cv = pd.DataFrame(map(score, answers))",
        ]
    columns = {"cv mean": Code("cv.mean()"), "cv std": Code("cv.std(ddof=0)")}
    if len(dataset.test):
        lines.append(f"tested = {test}")
        columns["test"] = Code("pd.Series(tested)")
    if allowing := _estimate_lines(dataset, recipe, model, write):
        columns["estimate"] = Code("estimate")
    return functions, [*lines, *allowing, f"print(pd.DataFrame({write(columns)}).to_string())"]


def _function(signature: str, body: list[str]) -> str:
    return "\n    ".join([f"\ndef {signature}:", *body])


def _score_lines(dataset: Dataset, recipe: Recipe, predicted: str, positive_score: str, write: Writer) -> list[str]:
    """They return the scores of `predicted` against `y`."""
    target = dataset.needing_target()
    if target.positive is None:
        return [f"predicted = {predicted}", *_BY_METRIC[target.task]]
    positive = write(target.classes[target.positive])
    lines = [
        f"actual, predicted = y == {positive}, {predicted} == {positive}",
        f"names = {_OF_TWO_CLASSES}",
        "scores = {name: getattr(metrics, f'{name}_score')(actual, predicted) for name in names}",
    ]
    judged = [dataset.test, *(rows for _, rows in dataset.folds(recipe.cv, []))]
    if not all(target.positive in target.y[rows] for rows in judged if len(rows)):
        lines += [
            "if not (actual | predicted).any():",
            "    scores |= dict.fromkeys(['precision', 'recall', 'f1'], np.nan)",
        ]
    return [*lines, f"return scores | {{'roc_auc': metrics.roc_auc_score(actual, {positive_score})}}"]


def _positive_score(target: Target, model: Model) -> str:
    if gives_probabilities(model):
        return f"model.predict_proba(X)[:, {target.positive}]"
    return "model.decision_function(X)" if target.positive else "-model.decision_function(X)"


def _answer_lines(target: Target, model: Model, write: Writer) -> list[str]:
    if target.positive is None:
        return ["return pd.DataFrame({'actual': y, 'predicted': model.predict(X)})"]
    yes, no = write(target.classes[target.positive]), write(target.classes[1 - target.positive])
    predicted = "model.predict(X)" if model.threshold is None else f"np.where(scores >= {model.threshold}, {yes}, {no})"
    return [
        f"scores = {write.call(class_scores, Code('model'), Code('X'), list(target.classes))}[:, {target.positive}]",
        f"predicted = {predicted}",
        f"return pd.DataFrame({{'actual': y, 'predicted': predicted, 'positive': y == {yes}, 'score': scores}})",
    ]


def _estimate_lines(dataset: Dataset, recipe: Recipe, model: Model, write: Writer) -> list[str]:
    """They define `estimate`, if anything was chosen on the folds."""
    target, optimism = dataset.needing_target(), search_optimism(dataset, recipe)
    lines, estimate = [], "cv.mean()"
    if model.threshold is not None and recipe.threshold_rule and target.positive is not None:
        groups = None if dataset.structure.groups is None else Code("groups[train]")
        arguments = Code("answers"), model.threshold, Code("rule"), gives_probabilities(model), groups
        yes, no = (write(target.classes[each]) for each in (target.positive, 1 - target.positive))
        lines += [
            "# These folds chose the threshold, so each is cut where the others would have cut.",
            f"rule = {write.call(SimpleNamespace, **asdict(recipe.threshold_rule))}",
            f"for fold, flagged in zip(answers, {write.call(cut_by_the_others, *arguments)}):",
            f"    fold['predicted'] = np.where(flagged, {yes}, {no})",
        ]
        estimate = "pd.DataFrame(map(score, answers)).mean()"
    if optimism is not None:
        names = _BY_METRIC[target.task] if target.positive is None else [*_OF_TWO_CLASSES, "roc_auc"]
        lines += [
            "# A search picked the parameters on these folds. Its winner led the other folds' picks by so much.",
            f"optimism = pd.Series({write({name: optimism.get(name, 0.0) for name in names})})",
        ]
        estimate = f"({estimate} - optimism).clip(lower=0)" if target.classes else f"{estimate} - optimism"
    return [*lines, f"estimate = {estimate}"] if lines else []
