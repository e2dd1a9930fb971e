"""The recipe: everything a user has decided, as immutable data."""

import json
import operator
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, JsonValue, ValidationError

from core.errors import FoldwiseError
from core.phrases import quoted
from core.recipe.rule import Rule
from core.recipe.search import Search, Tuned
from core.table.options import Frozen, Kind, ReadOptions
from core.table.table import digest_of

VERSION = 1
MOST_DEPTH = 20
MOST_STEPS = 2000
_TOO_DEEP = f"The recipe is nested more than {MOST_DEPTH} deep, which is the limit. Take out the spare brackets."

Role = Literal["group", "time", "weight", "id", "ignore"]
Task = Literal["classification", "regression"]
TargetTransform = Literal["log", "log1p", "sqrt", "yeo-johnson"]
Selector = Literal["all", "numeric", "categorical", "sparse"]
Phase = Literal["table", "steps"]
Label = str | bool | int | float
Scheme = Literal["kfold", "holdout", "interleaved", "leave_one_out", "bootstrap"]
SINGLE_ROLES: tuple[Role, ...] = ("group", "time", "weight")
"""Only one column can have each, and it may be a feature as well."""
UNFITTED_FIELDS = ("metric", "search", "dismissed", "known", "seen", "threshold_rule", "tuned")
"""The parts of a recipe that change no fit."""


class Step(Frozen):
    kind: str
    columns: Selector | tuple[str, ...] = "all"
    """Names, or a selector that is resolved when the step is fitted. `all` means all that the step can take."""
    params: dict[str, JsonValue] = {}
    enabled: bool = True


class Place(NamedTuple):
    number: int
    """What the user sees beside the step."""
    phase: Phase
    position: int
    step: Step


class Model(Frozen):
    kind: str
    params: dict[str, JsonValue] = {}
    calibration: Literal["sigmoid", "isotonic"] | None = None
    threshold: float | None = Field(None, allow_inf_nan=False)
    """A row is positive if its probability, or its decision score for a model that has none, is at least this."""
    sample: int | None = Field(None, ge=10)
    """The most rows that the model learns from. The steps before it, and every score, still use them all."""
    members: tuple["Member", ...] = ()
    """Of a blend."""


class Member(Frozen):
    """One of a blend's models, with the steps that it adds to the recipe's."""

    weight: float = Field(1, gt=0, allow_inf_nan=False)
    steps: tuple[Step, ...] = ()
    model: Model
    target_transform: TargetTransform | None = None

    def active(self) -> Iterator[tuple[int, Step]]:
        return ((number, step) for number, step in enumerate(self.steps, 1) if step.enabled)


Model.model_rebuild()


class Split(Frozen):
    test_size: float = Field(0.2, ge=0, le=0.9)
    seed: int = Field(0, ge=0, lt=2**32)
    gap: float = Field(0, ge=0, allow_inf_nan=False)
    """Under a time role, how long before the judged rows training ends: in days, or in the column's unit."""


class CrossValidation(Frozen):
    folds: int = Field(5, ge=2, le=100)
    shuffle: bool = True
    stratify: bool = True
    stratify_groups: bool = False
    """Whether `stratify` holds under a group role too."""
    repeats: int = Field(1, ge=1, le=100)
    rounds: int = Field(50, ge=2, le=1000)
    """Of the bootstrap."""
    scheme: Scheme = "kfold"
    """Interleaved puts a row into the fold that its position in the file gives, modulo the number of folds."""


class FurtherTable(Frozen):
    """A table that joins and histories may look into."""

    read: ReadOptions = ReadOptions()
    same_file: bool = False
    """Whether it is in the main table's file, as another sheet is."""
    sha256: str | None = Field(None, pattern="^[0-9a-f]{64}$")
    """In a workspace, which of its files it is."""


class Recipe(Frozen):
    """How to read, prepare, split and model a table. Its fields are the keys of `recipe.json`."""

    version: Literal[1] = 1
    read: ReadOptions = ReadOptions()
    tables: dict[str, FurtherTable] = Field({}, exclude_if=operator.not_)
    target: str | None = None
    task: Task | None = None
    positive: Label | None = None
    target_transform: TargetTransform | None = None
    """The scale on which the model learns a numeric target. Its answers are in the target's own units."""
    roles: dict[str, Role] = {}
    also_features: tuple[str, ...] = ()
    """The group or time column, if the model may learn from it as well."""
    kept_sources: tuple[str, ...] = ()
    """Of the columns that a derived target is computed from, those that the model may learn from."""
    too_late: tuple[str, ...] = ()
    """Columns that are not known at the moment of predicting. Neither they nor what is made of them are features."""
    table: tuple[Step, ...] = ()
    steps: tuple[Step, ...] = ()
    model: Model | None = None
    split: Split = Split()
    cv: CrossValidation = CrossValidation()
    auc_within: str | None = None
    """A column within whose groups the metric `roc_auc_within` is averaged."""
    metric: str | None = None
    """The headline metric."""
    search: Search | None = None
    dismissed: tuple[str, ...] = ()
    """The advisor's findings that the user has waved away."""
    known: tuple[str, ...] = ()
    """Columns that the user has said are known at the moment of predicting."""
    seen: dict[str, Kind] = {}
    """The file's columns that the features came from when the recipe was saved, to tell what another file lacks."""
    threshold_rule: Rule | None = None
    """What the model's threshold was last chosen by. It is a record, and chooses nothing by itself."""
    tuned: Tuned | None = None

    def but(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        try:
            return super().but(**changes)
        except ValidationError as error:
            raise FoldwiseError(explained(error)) from error

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            data = json.loads(text)
        except RecursionError as error:
            raise FoldwiseError(_TOO_DEEP) from error
        except ValueError as error:
            if "integer string conversion" in str(error):
                raise FoldwiseError("The recipe has a number of thousands of digits. Write a smaller one.") from error
            raise FoldwiseError(f"The recipe is not valid JSON: {error}.") from error
        return cls.from_data(data)

    @classmethod
    def from_data(cls, data: Any) -> Self:
        if not isinstance(data, dict) or "version" not in data:
            raise FoldwiseError('The file is not a recipe: it must be a JSON object with "version": 1.')
        if _is_deeper(data, MOST_DEPTH):
            raise FoldwiseError(_TOO_DEEP)
        if data["version"] != VERSION:
            raise FoldwiseError(
                f"The recipe has format version {quoted(data['version'])}, and this Foldwise reads version {VERSION}. "
                "Upgrade Foldwise."
            )
        try:
            recipe = cls.model_validate(data)
        except ValidationError as error:
            raise FoldwiseError(explained(error)) from error
        if (
            steps := len(recipe.table) + len(recipe.steps) + sum(len(each.steps) for each in recipe.members)
        ) > MOST_STEPS:
            raise FoldwiseError(
                f"The recipe has {steps:,} steps, and the limit is {MOST_STEPS:,}. Give one step several columns."
            )
        if recipe.seen and "keep" not in recipe.read.model_fields_set:
            recipe = recipe.but(read=recipe.read.keeping_strays()).as_first_released()
        return recipe if "kept_sources" in data else recipe.but(kept_sources=recipe._sources_seen())

    def as_first_released(self) -> Self:
        """For what the first release saved: it had no reading rules, and made up to 20,000 polynomial terms unasked.

        Its support vector machine took the target as it is.
        """
        model = self.model
        if model and model.kind == "svm" and self.task != "classification":
            model = model.but(params={"scale_target": False} | model.params)
        return self.but(
            model=model,
            read=self.read.with_first_names_and_kinds(
                self.target, any("expression" in step.params for step in self.table)
            ),
            steps=[
                step.but(params={"max_terms": 20_000} | step.params) if step.kind == "polynomial" else step
                for step in self.steps
            ],
        )

    def _sources_seen(self) -> list[str]:
        """A recipe that was saved without `kept_sources` tells by `seen` which of the sources were features."""
        read = " ".join(str(value) for step in self.table for value in step.params.values()).replace("]]", "]")
        return [name for name in self.seen if self.target and name not in self.roles and name in read]

    def to_data(self) -> dict[str, Any]:
        data = {"version": VERSION, **self.model_dump(mode="json", exclude_defaults=True)}
        if self.seen:
            data["read"] = {**data.get("read", {}), "keep": list(self.read.keep)}
        return data | {"kept_sources": list(self.kept_sources)} if self._sources_seen() else data

    def to_json(self) -> str:
        return json.dumps(self.to_data(), indent=2, ensure_ascii=False) + "\n"

    def digest(self, *without: str) -> str:
        """Changes whenever the recipe does, apart from the named fields."""
        return digest_of(self.model_dump_json(exclude=set(without)))

    def bare(self) -> Self:
        """Without what changes no fit, so that editing that outdates no result."""
        return self.but(**{name: Recipe.model_fields[name].default for name in UNFITTED_FIELDS})

    @property
    def members(self) -> tuple[Member, ...]:
        return self.model.members if self.model else ()

    @property
    def threshold(self) -> float | None:
        return self.model.threshold if self.model else None

    def with_threshold(self, threshold: float | None) -> Self:
        return self.but(model=self.model.but(threshold=threshold)) if self.model else self

    def with_role(self, role: Role) -> list[str]:
        return [name for name, given in self.roles.items() if given == role]

    def phase(self, phase: Phase) -> tuple[Step, ...]:
        return self.table if phase == "table" else self.steps

    def places(self) -> list[Place]:
        return [
            *(Place(i + 1, "table", i, step) for i, step in enumerate(self.table)),
            *(Place(len(self.table) + i + 1, "steps", i, step) for i, step in enumerate(self.steps)),
        ]

    def active(self, phase: Phase) -> Iterator[tuple[int, Step]]:
        """A phase's steps that are switched on, with their numbers."""
        return ((place.number, place.step) for place in self.places() if place.phase == phase and place.step.enabled)

    def spliced(self, phase: Phase, start: int, stop: int, *steps: Step) -> Self:
        """With `steps` in place of a phase's steps from `start` up to `stop`."""
        old = self.phase(phase)
        return self.but(**{phase: (*old[:start], *steps, *old[stop:])})

    def swapped(self, phase: Phase, upper: int) -> Self:
        """With a step and the one after it in each other's place."""
        return self.spliced(phase, upper, upper + 2, *reversed(self.phase(phase)[upper : upper + 2]))


def _is_deeper(data: Any, depth: int) -> bool:
    if not isinstance(data, dict | list):
        return False
    return not depth or any(_is_deeper(each, depth - 1) for each in (data.values() if isinstance(data, dict) else data))


def threshold_notice(before: Recipe, after: Recipe) -> str | None:
    """What to say when an edit changes the scores that a threshold was chosen on."""
    if before.threshold is None or before.bare().with_threshold(None) == after.bare().with_threshold(None):
        return None
    if after.threshold is None:
        return f"The threshold {before.threshold:g} does not carry over. Choose it again on the Decide page, or undo."
    if after.threshold == before.threshold:
        return f"The threshold {before.threshold:g} was chosen before this change. Check it on the Decide page."
    return None


def explained(error: ValidationError) -> str:
    problem = error.errors()[0]
    where = ".".join(str(part) for part in problem["loc"] if "[" not in str(part))
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return (
            f"The recipe has a key that this Foldwise does not know: {quoted(where)}. Remove it or mend its spelling."
        )
    got = "" if problem["type"] == "missing" else f", got {quoted(problem['input'])}"
    return f"The recipe's {quoted(where)} is not valid: {problem['msg'].lower()}{got}."
