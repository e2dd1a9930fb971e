"""Work that was saved before there were reading rules keeps its columns and their kinds."""

import json

import pytest

from core.recipe.recipe import Recipe
from core.storage.applying import applied_to, stamped
from core.storage.project import reopened
from core.table.read import read_table
from core.table.source import Source
from core.workspace import Workspace
from tests.support import INPUTS, recipe, step

# As the first release read them.
KINDS = [
    ("deliveries_zip.csv", "zip_code", "numeric"),
    ("admissions_codes.csv", "diagnosis", "numeric"),
    ("pets_multi_select.csv", "pets_owned", "numeric"),
    ("marathon_times.csv", "finish_time", "identifier"),
    ("boats_price_on_request.csv", "asking_price", "categorical"),
    ("films_gross_suffix.csv", "gross", "identifier"),
    ("gas_by_month.csv", "month", "identifier"),
    ("form_timestamps.csv", "Timestamp", "text"),
    ("invoices_serial_dates.xlsx", "invoice_date", "identifier"),
    ("flour_spectra.csv", "V1", "numeric"),
    ("paints_single_quotes.csv", "'coats'", "categorical"),
    ("cafe_poll_two_headers.csv", "Response.1", "numeric"),
]


def project(name, **fields):
    described = {"version": 1, "name": name, "at": 0, "recipes": [{"version": 1, **fields}]}
    return reopened(described, Source.from_path(INPUTS / name))


@pytest.mark.parametrize(("name", "column", "kind"), KINDS)
def test_a_column_keeps_its_name_and_kind(name, column, kind):
    saved = recipe(seen={column: kind})
    for made in (saved, Recipe.from_json(saved.to_json())):
        assert read_table(Source.from_path(INPUTS / name), made.read).kinds[column] == kind
    assert project(name).table.kinds[column] == kind


def test_a_wrong_reading_is_mended():
    assert project("garages_ticked.csv").table.frame["has_garage"].notna().all()
    assert project("members_birth_dates.csv").table.frame["date_of_birth"].max().year < 2024
    assert len(project("welds_result_spellings.csv", target="result").dataset.target.classes) == 2


def test_unless_the_recipe_rests_on_it():
    assert len(project("welds_result_spellings.csv", target="result", metric="roc_auc_ovr").dataset.target.classes) == 5
    opened = project(
        "garages_ticked.csv", target="price_k", table=[step("filter_by_formula", expression="is_missing([has_garage])")]
    )
    assert opened.prepared.rows == opened.table.frame["has_garage"].isna().sum() > 0


def test_a_project_keeps_the_code_page_that_it_was_read_in():
    source = Source("t.csv", ("n,Fläche m²,°C\n" + "1,2.5,3\n2,4.5,1\n" * 9).encode("cp1252"))
    described = {"version": 1, "name": "t.csv", "at": 0, "recipes": [{"version": 1, "target": "Fläche m²"}]}
    assert reopened(described, source).recipe.read.encoding == "cp1252"


def test_a_project_on_a_plain_file_gains_no_options():
    assert project("tomatoes_twelve_rows.csv", target="harvest_kg").recipe.read == recipe().read


def test_a_saved_recipe_holds_each_guess_for_the_next_file():
    first = Workspace(Source.from_path(INPUTS / "garages_ticked.csv"), recipe(target="price_k"))
    saved = stamped(first.recipe, first.dataset).to_json()
    assert json.loads(saved)["read"]["columns"] == {"has_garage": {"rules": {"tick_box": True}}}
    rows = first.table.frame.assign(has_garage=1).to_csv(index=False).encode()
    later = Workspace(Source("later.csv", rows))
    applied = applied_to(later, Recipe.from_json(saved))
    assert (applied.misfits, later.prepared_by(applied.recipe).spellings["has_garage"].blank) == ((), "0")
