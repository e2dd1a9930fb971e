"""The recipe: everything a user has decided, as immutable data."""

import json
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, JsonValue, ValidationError

from core.errors import FoldwiseError
from core.phrases import quoted
from core.table.options import Frozen, ReadOptions
from core.table.table import digest_of

VERSION = 1

Role = Literal["group", "time", "id", "ignore"]
Task = Literal["classification", "regression"]
Selector = Literal["all", "numeric", "categorical", "sparse"]
Phase = Literal["table", "steps"]
Label = str | bool | int | float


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


class Split(Frozen):
    test_size: float = Field(0.2, ge=0, le=0.9)
    seed: int = Field(0, ge=0, lt=2**32)


class CrossValidation(Frozen):
    folds: int = Field(5, ge=2, le=100)
    shuffle: bool = True
    scheme: Literal["kfold", "interleaved"] = "kfold"
    """Interleaved puts a row into the fold that its position in the file gives, modulo the number of folds."""


class Recipe(Frozen):
    version: Literal[1] = 1
    read: ReadOptions = ReadOptions()
    target: str | None = None
    task: Task | None = None
    positive: Label | None = None
    roles: dict[str, Role] = {}
    table: tuple[Step, ...] = ()
    steps: tuple[Step, ...] = ()
    model: Model | None = None
    split: Split = Split()
    cv: CrossValidation = CrossValidation()

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            data = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise FoldwiseError(f"The recipe is not valid JSON: {error}.") from error
        return cls.from_data(data)

    @classmethod
    def from_data(cls, data: Any) -> Self:
        if not isinstance(data, dict) or "version" not in data:
            raise FoldwiseError('The file is not a recipe: it must be a JSON object with "version": 1.')
        if data["version"] != VERSION:
            raise FoldwiseError(
                f"The recipe has format version {quoted(data['version'])}, and this Foldwise reads version {VERSION}. "
                "Upgrade Foldwise."
            )
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise FoldwiseError(explained(error)) from error

    def to_json(self) -> str:
        data = {"version": VERSION, **self.model_dump(mode="json", exclude_defaults=True)}
        return json.dumps(data, indent=2, ensure_ascii=False) + "\n"

    def digest(self, *without: str) -> str:
        """Changes whenever the recipe does, apart from the named fields."""
        return digest_of(self.model_dump_json(exclude=set(without)))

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


def explained(error: ValidationError) -> str:
    problem = error.errors()[0]
    where = ".".join(str(part) for part in problem["loc"] if "[" not in str(part))
    if problem["type"] == "extra_forbidden":
        return (
            f"The recipe has a key that this Foldwise does not know: {quoted(where)}. Remove it or mend its spelling."
        )
    got = "" if problem["type"] == "missing" else f", got {quoted(problem['input'])}"
    return f"The recipe's {quoted(where)} is not valid: {problem['msg'].lower()}{got}."
