import pytest

from core.errors import FoldwiseError
from core.recipe.edits import Bookmark, carried_over
from tests.support import recipe, step

A, B, C = (step("scale", [name]) for name in "abc")
CHANGED = step("scale", ["b"], method="robust")


@pytest.mark.parametrize(
    ("now", "position"),
    [
        ([A, B, C], 1),
        ([B, A, C], 0),
        ([A, C, B], 2),
        ([B, C], 0),
        ([C, A, B, C], 2),
        ([A, CHANGED, C], 1),
        ([A, C], None),
    ],
)
def test_a_bookmark_follows_its_step_and_never_lands_on_another(now, position):
    then = recipe(steps=[A, B, C])
    found = Bookmark(then, then.places()[1]).find(recipe(steps=now))
    assert (found and found.position) == position


def test_a_second_click_on_remove_removes_nothing_more():
    then = recipe(steps=[A, A, B])
    remove = Bookmark(then, then.places()[0]).removing()
    assert remove(then) == recipe(steps=[A, B])
    with pytest.raises(FoldwiseError, match="no longer in the recipe"):
        remove(remove(then))


def test_an_offer_keeps_later_edits_of_other_parts_and_overwrites_none():
    offer = carried_over(recipe(), recipe(model={"kind": "tree"}))
    assert offer(recipe(steps=[A])) == recipe(steps=[A], model={"kind": "tree"})
    with pytest.raises(FoldwiseError, match="before your last edit"):
        offer(recipe(model={"kind": "knn"}))
