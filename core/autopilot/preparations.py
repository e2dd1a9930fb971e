"""The steps that make this table fit for each sort of model. They depend on the columns alone, never on the target."""

from core.autopilot.course import Course
from core.pipeline.check import some_rows
from core.recipe.recipe import Step

Steps = tuple[Step, ...]
SCALED, EVENED, RANKS, SPLINES = "scaled", "power transform", "ranks", "splines"
RAW, TARGET_CODES, COUNTS, NO_TEXT = "plain columns", "target codes", "counts", "without text"
_MANY_LEVELS, _MOST_CLASSES, _MOST_SPLINED, _TEXT_AXES = 20, 10, 100, 30
_SAMPLE = 20_000


def preparations(course: Course) -> dict[str, Steps]:
    """Those that differ on this table."""
    dataset = course.dataset
    X, levels = dataset.X(some_rows(dataset, _SAMPLE)), dataset.schema.levels
    numbers, categories, dates, texts = (
        tuple(name for name, its in course.types.items() if its == type)
        for type in ("numeric", "categorical", "datetime", "text")
    )
    many = tuple(name for name in categories if levels[name] > _MANY_LEVELS)
    several = tuple(name for name in categories if levels[name] > 2)
    varied = tuple(name for name in numbers if X[name].nunique() > 6)
    gappy = tuple(name for name in (*numbers, *dates) if X[name].hasnans)
    coding = "target_encode" if len(dataset.schema.classes) <= _MOST_CLASSES else "count_encode"
    words = _on(texts, "tfidf")
    vocabulary = {word for name in texts for text in X[name].dropna()[:1000] for word in text.split()}
    topics = (*words, *_on(texts, "svd", n_components=_TEXT_AXES)) if len(vocabulary) > 10 * _TEXT_AXES else words

    def smooth(*reshaping: Step, coded: tuple[str, ...] = (), text: Steps = words) -> Steps:
        """For a model that weighs its columns. Rare levels share a column."""
        spread = tuple(name for name in categories if name not in coded)
        return (
            *_on(gappy, "missing_indicator"),
            *([Step(kind="encode_dates")] if dates else []),
            *([Step(kind="impute", columns="numeric", params={"strategy": "median"})] if gappy else []),
            *_on(coded, coding),
            *reshaping,
            *(
                [Step(kind="one_hot", columns="categorical", params={"min_frequency": 3, "max_categories": 300})]
                if spread
                else []
            ),
            *text,
        )

    def of_numbers(kind: str, **params: object) -> Steps:
        return (Step(kind=kind, columns="numeric", params=params),) if numbers or dates or many else ()

    scaling = of_numbers("scale")
    found = {
        SCALED: smooth(*scaling),
        EVENED: smooth(*of_numbers("power"), coded=many, text=topics),
        RANKS: smooth(*of_numbers("quantile", n_quantiles=200), *scaling, coded=many, text=topics),
        RAW: topics,
    }
    if 0 < len(varied) <= _MOST_SPLINED:
        rest = tuple(name for name in (*numbers, *dates) if name not in varied)
        found[SPLINES] = smooth(
            *_on(varied, "quantile", n_quantiles=200), *_on(varied, "spline", n_knots=4), *_on(rest, "scale")
        )
    if several and coding == "target_encode":
        found[TARGET_CODES] = (*_on(several, coding), *topics)
    if many:
        found[COUNTS] = (*_on(many, "count_encode"), *topics)
    if texts:  # one may have no word in a fold
        found[NO_TEXT] = ()
    return found


def _on(columns: tuple[str, ...], kind: str, **params: object) -> Steps:
    return (Step(kind=kind, columns=columns, params=params),) if columns else ()
