"""Edits that were decided on one recipe and are made on the present one, which may have changed meanwhile."""

from collections.abc import Callable
from dataclasses import dataclass

from core.errors import FoldwiseError
from core.recipe.recipe import Place, Recipe, Step

Edit = Callable[[Recipe], Recipe]


def carried_over(seen: Recipe, wanted: Recipe) -> Edit:
    """The edit that makes `wanted` of `seen`. It leaves every other part alone, and overwrites no later change."""
    changes = {name: value for name, value in wanted if value != getattr(seen, name)}

    def edit(present: Recipe) -> Recipe:
        if any(getattr(present, name) not in (getattr(seen, name), value) for name, value in changes.items()):
            raise FoldwiseError("That was offered for the recipe as it stood before your last edit. Look again.")
        return present.but(**changes)

    return edit


@dataclass(frozen=True)
class Bookmark:
    """Marks a step, and finds it again after it was moved or changed, or after others were added or removed."""

    recipe: Recipe
    place: Place

    def find(self, present: Recipe) -> Place | None:
        _, phase, position, step = self.place
        then, now = self.recipe.phase(phase), [place for place in present.places() if place.phase == phase]
        same = [place for place in now if place.step == step]
        if len(now) == len(then) and now[position].step.kind == step.kind and now[position].step not in then:
            return now[position]
        if len(now) < len(then) and len(same) < then.count(step):
            return None
        return min(same, key=lambda place: abs(place.position - position), default=None)

    def edit(self, change: Callable[[Recipe, Place], Recipe]) -> Edit:
        def edited(present: Recipe) -> Recipe:
            if (place := self.find(present)) is None:
                raise FoldwiseError("That step is no longer in the recipe. Undo brings it back.")
            return change(present, place)

        return edited

    def changing(self, change: Callable[[Step], Step]) -> Edit:
        return self.edit(lambda recipe, at: recipe.spliced(at.phase, at.position, at.position + 1, change(at.step)))

    def removing(self) -> Edit:
        return self.edit(lambda recipe, at: recipe.spliced(at.phase, at.position, at.position + 1))

    def moving(self, up: bool) -> Edit:
        return self.edit(lambda recipe, at: recipe.swapped(at.phase, at.position - up) if at.position >= up else recipe)
