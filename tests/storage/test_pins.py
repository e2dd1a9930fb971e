import io
import json
import random
import zipfile

import plotly.graph_objects as go
import pytest

from core.errors import FoldwiseError
from core.examples import EXAMPLES
from core.figures import plots
from core.figures.titles import thawed
from core.recipe.recipe import Recipe
from core.storage import pins as pinning
from core.storage.kept import Kept
from core.storage.kept_pins import KeptPins
from core.storage.pinned_figure import harmless
from core.storage.project import open_project, project_bytes, project_pins
from core.storage.store import Store
from core.workspace import Workspace
from tests.support import recipe, step

BAR = {"data": [{"type": "bar", "y": [1, 2]}], "layout": {}}
AWAY = "/stray.png"


def pin(title="A pin", figure=BAR, of=None):
    return pinning.new_pin(json.dumps(figure), of or Recipe(), title=title, sentence="It rises.", note="Grüße\nzwei")


@pytest.fixture(scope="module")
def workspace():
    return Workspace(EXAMPLES["penguins"].source())


@pytest.fixture
def slot(workspace, tmp_path):
    return Kept.new(Store(tmp_path, 30), workspace, set(), "mine").slot


def test_a_pin_draws_what_its_chart_drew(workspace):
    table = workspace.table
    for column, against in [("body_mass_g", None), ("island", "species"), ("body_mass_g", "bill_depth_mm")]:
        for kind in plots.offered(table, column, against):
            figure = plots.draw(table, plots.Plot(kind, column, against)).figure
            before, after = (json.loads(each.to_json()) for each in (figure, thawed(harmless(figure.to_json()))))
            for name in ("x", "y", "z", "values", "median", "marker", "name"):
                assert [each.get(name) for each in after["data"]] == [each.get(name) for each in before["data"]]
            assert after["layout"]["xaxis"] == before["layout"]["xaxis"]


def test_a_pin_keeps_nothing_that_only_hovering_would_tell():
    told = {"hovertext": ["Ada"], "customdata": ["Ada"], "text": ["Ada"]}
    assert "Ada" not in harmless(go.Figure(go.Scatter(x=[1], y=[2], mode="markers", **told)).to_json())


def test_nothing_that_links_or_fetches_is_let_through():
    markup = f'<a href="{AWAY}">a</a><span style="cursor:url({AWAY})">b</span></script><%{{meta}}<br>'
    image = {"source": AWAY}
    layout = {
        "images": [image],
        "template": {"layout": {"images": [image]}},
        "updatemenus": [{"buttons": [{"method": "relayout", "args": ["images", [image]]}]}],
        "annotations": [{"text": markup}],
        "xaxis": {"labelalias": {"0": markup}},
    }
    kept = harmless(json.dumps({"data": [{"type": "bar", "name": markup}], "layout": layout, "frames": [layout]}))
    assert set(json.loads(kept)) == {"data", "layout"}
    assert set(json.loads(kept)["layout"]) == {"annotations", "xaxis", "height"}
    assert "<" not in kept.replace("<br>", "")


@pytest.mark.parametrize(
    "figure",
    [
        *({"data": [{"type": kind}], "layout": {}} for kind in ("image", "choropleth", "scattermap", "scattergeo", 1)),
        {"data": [{"type": "bar", "source": AWAY}], "layout": {}},
        {"data": [{"type": "bar", "y": [float("nan")]}], "layout": {}},
        {"data": [{"type": "bar", "name": "\ud800"}], "layout": {}},
        {"data": [{"type": "bar"}] * 2000, "layout": {}},
        {"data": [{"type": "bar", "y": list(range(100_000))}], "layout": {}},
        {"data": [], "layout": {"height": float("inf")}},
        {"data": "x", "layout": []},
        [],
    ],
)
def test_what_is_no_plain_picture_is_refused(figure):
    with pytest.raises(FoldwiseError, match="“A pin” cannot be pinned"):
        pin(figure=figure)


def test_the_number_of_pins_is_limited():
    with pytest.raises(FoldwiseError, match="up to 50 pins"):
        pinning.added((pin(),) * pinning.MOST_PINS, pin())


def test_a_pin_says_what_has_changed_since():
    made = pin(of=(first := recipe(target="species")))
    assert "changed" not in made.context(Recipe.from_json(first.to_json()))
    assert "but not the table" in made.context(recipe(target="sex"))
    assert "table steps have changed" in made.context(first.but(table=[step("formula", name="a", expression="1")]))


def test_pins_travel_in_a_project_and_a_damaged_one_is_left_out(workspace):
    pins = pinning.added(pinning.added((), pin("One")), pin("Two"))
    assert project_pins(project_bytes(workspace, pins)) == (pins, True)
    assert project_pins(project_bytes(workspace)) == ((), True)
    escaping = json.dumps(json.loads(pins[0].model_dump_json()) | {"id": "../state"})
    with zipfile.ZipFile(archive := io.BytesIO(project_bytes(workspace)), "a") as opened:
        opened.writestr("pins.jsonl", "\n".join(["{", escaping, "[" * 10_000, pins[1].model_dump_json()]))
    found, whole = project_pins(archive.getvalue())
    assert ([each.title for each in found], whole) == (["Two"], False)
    assert open_project(archive.getvalue()).history == workspace.history


def test_tabs_lose_none_of_each_others_pins_or_words(slot):
    chance, tabs, expected = random.Random(0), [[KeptPins(), ()] for _ in range(3)], {}
    for turn in range(120):
        tab = chance.choice(tabs)
        kept, mine = tab
        act = chance.choice(["add", "title", "note", "move", "remove"]) if mine else "add"
        one = chance.choice(mine) if mine else None
        if act == "add":
            mine = pinning.added(mine, one := pin(f"Pin {turn}"))
            expected[one.id] = {"title": one.title, "note": one.note}
        elif act == "move":
            mine = pinning.moved(mine, one.id, chance.choice([-1, 1]))
        elif act == "remove":
            mine = pinning.removed(mine, one.id)
            expected.pop(one.id, None)
        else:
            mine = pinning.reworded(mine, one.id, **{act: f"Words {turn}"})
            expected.setdefault(one.id, {"title": one.title, "note": one.note})[act] = f"Words {turn}"
        tab[1] = kept.merged(slot, mine)
        assert {each.id: {"title": each.title, "note": each.note} for each in tab[1]} == expected
    assert KeptPins().merged(slot, ()) == tab[1]


def test_a_damaged_kept_pin_is_mended_by_a_tab_that_has_it_and_otherwise_set_aside(slot):
    first = KeptPins()
    pins = first.merged(slot, pinning.added(pinning.added((), pin("One")), pin("Two")))
    file = slot.folder / f"{pins[0].id}.pin"
    file.write_bytes(b"")
    assert first.merged(slot, pins) == KeptPins().merged(slot, ()) == pins
    file.write_bytes(file.read_bytes().replace(b"One", b"Uno"))
    assert ((later := KeptPins()).merged(slot, ()), later.damaged) == (pins[1:], 1)
