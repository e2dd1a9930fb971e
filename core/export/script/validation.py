"""The scores as source: by `cross_validate` where that gives the app's, and otherwise from each fold's answers."""

from dataclasses import asdict
from types import SimpleNamespace

from sklearn.model_selection import cross_validate

from core.evaluation.choosing import search_optimism
from core.evaluation.metrics import is_called_for, metric_name, metrics_for
from core.evaluation.yardstick import Yardstick
from core.export.script.fitting import FitCode
from core.export.script.literals import Code, Writer
from core.export.script.splits import fold_lines, rows_of
from core.pipeline.dataset import Dataset
from core.pipeline.fitter import gives_probabilities
from core.pipeline.schemes import in_effect
from core.pipeline.target import Target
from core.portable.class_scores import class_scores
from core.portable.fair_cuts import cut_by_the_others
from core.recipe.recipe import Model, Recipe

_OF_TASK = {"regression": ["r2", "rmse", "mae"], "classification": ["accuracy", "balanced_accuracy", "f1_macro"]}
_OF_TWO_CLASSES = ["accuracy", "balanced_accuracy", "precision", "recall", "f1"]


def score_code(
    dataset: Dataset, recipe: Recipe, model: Model, fitting: FitCode, write: Writer
) -> tuple[str, list[str]]:
    """Functions, and the lines that print the scores with them."""
    target, pooled = dataset.needing_target(), in_effect(recipe.cv, dataset.structure).scheme == "leave_one_out"
    by_rule = model.threshold is not None and recipe.threshold_rule is not None
    tested = f"{fitting.fit}({rows_of(dataset, '{}_train')}), {rows_of(dataset, '{}_test')}"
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
        functions = _function(f"answers_of(model, {rows_of(dataset)})", _answer_lines(target, model, write))
        given = "y, w = answers['actual'], answers['weight']" if dataset.schema.weighted else "y = answers['actual']"
        functions += _function("score(answers)", [given, *body])
        test = f"score(answers_of({tested}))"
        lines = [
            *fold_lines(dataset, recipe, write, as_list=True),
            "answers = []",
            "for a, b in folds:",
            f"    model = {fitting.fit}({rows_of(dataset, '{}_train.iloc[a]')})",
            f"    answers.append(answers_of(model, {rows_of(dataset, '{}_train.iloc[b]')}).assign(row=b))",
            *(["answers = [pd.concat(answers)]"] if pooled else []),
            "cv = pd.DataFrame(map(score, answers))",
        ]
    for name in (name for name in _losses(dataset, recipe) if _needs_positive(name, recipe)):
        lines += [f"if cv[{name!r}].hasnans:  # a prediction was not above 0", f"    cv[{name!r}] = np.nan"]
    columns = {"cv mean": Code("cv.mean()"), "cv std": Code("cv.std(ddof=0)")}
    if len(dataset.test):
        lines.append(f"tested = {test}")
        columns["test"] = Code("pd.Series(tested)")
    if allowing := _estimate_lines(dataset, recipe, model, write):
        columns["estimate"] = Code("estimate")
    return functions, [*lines, *allowing, f"print(pd.DataFrame({write(columns)}).to_string())"]


def _function(signature: str, body: list[str]) -> str:
    return "\n    ".join([f"\ndef {signature}:", *body])


def _losses(dataset: Dataset, recipe: Recipe) -> dict[str, str]:
    """The further errors that the recipe calls for, each with its call up to the closing bracket."""
    yardstick, target = Yardstick.of(recipe), dataset.needing_target()
    calls = {
        "percentage_error": "mean_absolute_percentage_error(y, predicted",
        "poisson_deviance": "mean_poisson_deviance(y, predicted",
        "gamma_deviance": "mean_gamma_deviance(y, predicted",
        "tweedie_deviance": f"mean_tweedie_deviance(y, predicted, power={yardstick.power}",
        "quantile_loss": f"mean_pinball_loss(y, predicted, alpha={yardstick.quantile}",
    }
    asked = metric_name(recipe.metric or "")
    names = [each.name for each in metrics_for(target) if is_called_for(each.name, yardstick, recipe.metric)]
    return {name: calls[name] for name in names if name in calls and (name != "percentage_error" or name == asked)}


def _needs_positive(loss: str, recipe: Recipe) -> bool:
    return loss.endswith("deviance") and (loss != "tweedie_deviance" or Yardstick.of(recipe).power != 0)


def _number_lines(dataset: Dataset, recipe: Recipe, weighing: str) -> list[str]:
    scores = f"{{name: scorer(y, predicted{weighing}) for name, scorer in scorers.items()}}"
    lines = [
        "scorers = {'r2': metrics.r2_score, 'rmse': metrics.root_mean_squared_error, "
        "'mae': metrics.mean_absolute_error}"
    ]
    if not (losses := _losses(dataset, recipe)):
        return [*lines, f"return {scores}"]
    lines.append(f"scores = {scores}")
    for name, call in losses.items():
        unless = " if predicted.min() > 0 else np.nan" * _needs_positive(name, recipe)
        lines.append(
            f"scores[{name!r}] = {'100 * ' if name == 'percentage_error' else ''}metrics.{call}{weighing}){unless}"
        )
    return [*lines, "return scores"]


def _score_lines(dataset: Dataset, recipe: Recipe, predicted: str, positive_score: str, write: Writer) -> list[str]:
    """They return the scores of `predicted` against `y`."""
    target, weighing = dataset.needing_target(), ", sample_weight=w" * dataset.schema.weighted
    if not target.classes:
        return [f"predicted = {predicted}", *_number_lines(dataset, recipe, weighing)]
    if target.positive is None:
        return [
            f"predicted = {predicted}",
            f"scores = {{name: getattr(metrics, f'{{name}}_score')(y, predicted{weighing}) "
            "for name in ('accuracy', 'balanced_accuracy')}",
            f"return scores | {{'f1_macro': metrics.f1_score(y, predicted, average='macro'{weighing})}}",
        ]
    positive = write(target.classes[target.positive])
    lines = [
        f"actual, predicted = y == {positive}, {predicted} == {positive}",
        f"names = {_OF_TWO_CLASSES}",
        f"scores = {{name: getattr(metrics, f'{{name}}_score')(actual, predicted{weighing}) for name in names}}",
    ]
    judged = [dataset.test, *(rows for _, rows in dataset.folds(recipe.cv, []))]
    if not all(target.positive in target.y[rows] for rows in judged if len(rows)):
        lines += [
            "if not (actual | predicted).any():",
            "    scores |= dict.fromkeys(['precision', 'recall', 'f1'], np.nan)",
        ]
    return [*lines, f"return scores | {{'roc_auc': metrics.roc_auc_score(actual, {positive_score}{weighing})}}"]


def _positive_score(target: Target, model: Model) -> str:
    if gives_probabilities(model):
        return f"model.predict_proba(X)[:, {target.positive}]"
    return "model.decision_function(X)" if target.positive else "-model.decision_function(X)"


def _answer_lines(target: Target, model: Model, write: Writer) -> list[str]:
    actual = "'actual': y" if target.weights is None else "'actual': y, 'weight': w"
    if target.positive is None:
        return [f"return pd.DataFrame({{{actual}, 'predicted': model.predict(X)}})"]
    yes, no = write(target.classes[target.positive]), write(target.classes[1 - target.positive])
    predicted = "model.predict(X)" if model.threshold is None else f"np.where(scores >= {model.threshold}, {yes}, {no})"
    return [
        f"scores = {write.call(class_scores, Code('model'), Code('X'), list(target.classes))}[:, {target.positive}]",
        f"predicted = {predicted}",
        f"return pd.DataFrame({{{actual}, 'predicted': predicted, 'positive': y == {yes}, 'score': scores}})",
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
        names = _OF_TASK[target.task] if target.positive is None else [*_OF_TWO_CLASSES, "roc_auc"]
        names = [*names, *_losses(dataset, recipe)]
        lines += [
            "# A search picked the parameters on these folds. Its winner led the other folds' picks by so much.",
            f"optimism = pd.Series({write({name: optimism.get(name, 0.0) for name in names})})",
        ]
        estimate = f"({estimate} - optimism).clip(lower=0)" if target.classes else f"{estimate} - optimism"
    return [*lines, f"estimate = {estimate}"] if lines else []
