import re

import pytest

from core.catalog_page import catalog_page
from core.recipe.recipe import Recipe
from core.steps.catalog import STEPS
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_catalog_page_is_the_catalog():
    page = (ROOT / "docs" / "catalog.md").read_text(encoding="utf-8")
    assert page == catalog_page(), "run: python -m core.catalog_page > docs/catalog.md"
    assert all(f"<br>`{entry.kind}` |" in page for entry in STEPS)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_to_a_heading_find_it(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", page.read_text(encoding="utf-8")):
        headings = re.findall(r"(?m)^#+ (.*)", (page.parent / name if name else page).read_text(encoding="utf-8"))
        assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_recipes_are_valid(page):
    text = page.read_text(encoding="utf-8")
    assert [link for link in re.findall(r"\]\(([\w./-]+)\)", text) if not (page.parent / link).exists()] == []
    for block in re.findall(r"```json\n(.*?)```", text, re.DOTALL):
        for place in Recipe.from_json(block).places():
            STEPS[place.step.kind].resolve(place.step.params)
