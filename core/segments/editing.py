"""A recipe's segment step: where it stands, and the edits that the page makes to it."""

from core.errors import FoldwiseError
from core.phrases import quoted
from core.recipe.recipe import Place, Recipe, Step
from core.segments.found import Segments
from core.steps.catalog import STEPS
from core.steps.segment import NAMING


def segment_place(recipe: Recipe) -> Place | None:
    """The last one, if there are several, and one that is switched on before one that is off."""
    places = [place for place in recipe.places() if STEPS[place.step.kind].topic == "segment"]
    return max(places, key=lambda place: (place.step.enabled, place.number), default=None)


def active_segments(recipe: Recipe) -> Place | None:
    """The same, unless it is switched off."""
    place = segment_place(recipe)
    return place if place and place.step.enabled else None


def before(recipe: Recipe, position: int) -> Recipe:
    """Just what a step at this position depends on."""
    return recipe.bare().but(steps=recipe.steps[:position], model=None)


def count_of(step: Step) -> int:
    entry = STEPS[step.kind]
    return entry.resolve(step.params)[entry.params[0].name]


def with_count(step: Step, count: int) -> Step:
    return step.but(params=step.params | {STEPS[step.kind].params[0].name: count})


def as_kind(step: Step, kind: str) -> Step:
    """With as many segments, and whatever other settings the two kinds share."""
    shared = {param.name: step.params[param.name] for param in STEPS[kind].params if param.name in step.params}
    return with_count(step.but(kind=kind, params=shared), count_of(step))


def names_in(step: Step) -> dict[str, int]:
    return STEPS[step.kind].resolve(step.params)["names"]


def unnamed(step: Step) -> Step:
    return step.but(params={key: value for key, value in step.params.items() if key not in NAMING}, enabled=True)


def with_name(step: Step, found: Segments, segment: int, name: str) -> Step:
    """`found` are the step's segments. A blank takes the name off, and names that fit no segment any more go too."""
    given, name, shown = names_in(step), " ".join(name.split()), found.named_by(step).names
    if name in shown and shown[segment] != name:
        raise FoldwiseError(f"Another segment is called {quoted(name)}. Choose another name.")
    wanted = {at: each for at, each in enumerate(shown) if each in given} | {segment: name}
    names, rest = {each: at + 1 for at, each in sorted(wanted.items()) if each}, unnamed(step).params
    return step.but(params=rest | {"names": names, "named_at": found.places()} if names else rest)
