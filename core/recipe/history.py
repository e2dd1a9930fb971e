"""Undo and redo: a list of recipes and a place in it."""

from dataclasses import dataclass

from core.recipe.recipe import Recipe

MOST_REMEMBERED = 200


@dataclass(frozen=True)
class History:
    recipes: tuple[Recipe, ...]
    at: int = 0

    @property
    def present(self) -> Recipe:
        return self.recipes[self.at]

    @property
    def can_undo(self) -> bool:
        return self.at > 0

    @property
    def can_redo(self) -> bool:
        return self.at < len(self.recipes) - 1

    def then(self, recipe: Recipe) -> "History":
        if recipe == self.present:
            return self
        recipes = (*self.recipes[: self.at + 1], recipe)[-MOST_REMEMBERED:]
        return History(recipes, len(recipes) - 1)

    def replacing(self, present: Recipe) -> "History":
        return History((*self.recipes[: self.at], present, *self.recipes[self.at + 1 :]), self.at)

    def undone(self) -> "History":
        return History(self.recipes, self.at - self.can_undo)

    def redone(self) -> "History":
        return History(self.recipes, self.at + self.can_redo)
