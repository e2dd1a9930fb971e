import io
import json
import zipfile

import pytest

from core.examples import EXAMPLES
from core.export.deliver import deliver
from core.export.report import table_report, with_pins
from core.storage.project import project_bytes, project_pins
from foldwise.cli import main
from tests.pages.driver import App
from tests.support import recipe, step

PENGUINS = EXAMPLES["penguins"].source()
NOTE = "<script>alert(1)</script> **so** it is"


def drawn_title(app):
    return json.loads(app.test.get("plotly_chart")[0].proto.spec)["layout"]["title"]["text"]


def groups(**choices):
    return App(PENGUINS, recipe(), choices={"plots:section": "Group summaries", **choices}.items()).open("plots")


def pinned(app, title, note=""):
    return app.set("text_input", "Title", title).set("text_area", "Note", note).click("Pin to the report")


def titles(app):
    return [pin.title for pin in app.work.pins]


def test_an_edited_title_stays_with_its_column():
    app = groups(**{"groups:by": "island"}).set("text_input", "Title", "Where <they> live")
    assert drawn_title(app) == "Where &lt;they&gt; live"
    assert drawn_title(app.set("selectbox", "For each level of", "sex")) == "Rows by sex"
    assert drawn_title(app.set("selectbox", "For each level of", "island")) == "Where &lt;they&gt; live"
    assert drawn_title(app.set("text_input", "Title", " ")) == "Rows by island"


def test_a_pin_names_the_filter_in_words():
    app = groups().set("multiselect", "By the columns", ["island", "year", "sex"])
    app.set("multiselect", "`island` is one of", ["Dream"]).set("text_input", "`year` from", "2008")
    (pin,) = pinned(app.set("selectbox", "`sex`", "present"), "One").work.pins
    words = "“island” is “Dream”, “year” is from 2008 and “sex” is not missing"
    assert pin.about == f"Filtered to the rows where {words}: 78 of 344."


def test_pins_are_edited_kept_and_shared_between_tabs(tmp_path, monkeypatch):
    app = groups().set("multiselect", "By the columns", ["island"]).set("multiselect", "`island` is one of", ["Dream"])
    pinned(app, "One", NOTE)
    assert app.widget("text_area", "Note").value == ""
    other = App(token=app.token).open("missing")
    pinned(app, "Two")
    pinned(other, "Three")
    assert sorted(titles(app.open("report"))) == ["One", "Three", "Two"]
    assert "`island` is `Dream`: 124 of 344" in app.text
    app.click("Down").set("text_input", "Title", "First")
    assert titles(app)[:2] == ["First", "One"]
    assert "First" not in titles(app.click("Remove"))
    app.click("Bring it back")
    assert App(token=app.token).work.pins == app.work.pins
    assert (titles(app)[0], app.work.pins[1].note) == ("First", NOTE)

    monkeypatch.setattr("sys.argv", ["foldwise", "kept", "--save", app.work.kept.slot.id, "--out", str(tmp_path / "p")])
    main()
    assert [pin.title for pin in project_pins((tmp_path / "p").read_bytes())[0]] == titles(app)


def test_a_tab_that_becomes_a_copy_takes_the_pins_along():
    app = pinned(groups(), "One").open("load")
    other = App(token=app.token)
    app.set("selectbox", "Target: the column to predict", "species")
    other.set("selectbox", "Target: the column to predict", "sex")
    assert other.token != app.token
    assert titles(App(token=other.token)) == titles(App(token=app.token)) == ["One"]


@pytest.mark.parametrize("target", [None, "species"])
def test_both_reports_hold_the_pins_as_text(target):
    app = pinned(groups(), "One", NOTE)
    workspace, pins = app.work.workspace, project_pins(project_bytes(app.work.workspace, app.work.pins))[0]
    heavy = step("formula", name="heavy", expression="[body_mass_g] > 4000")
    workspace.commit(later := recipe(target=target, table=[heavy], cv={"folds": 2}))
    bundle = deliver(workspace.dataset, later).bundle
    files = zipfile.ZipFile(io.BytesIO(with_pins(bundle, later, pins).zipped()))
    assert b"Pinned charts" not in bundle.files["report.html"]
    for page in (table_report(workspace.dataset, later, pins), files.read("report.html").decode()):
        assert "&lt;script&gt;alert(1)&lt;/script&gt; **so** it is" in page
        assert "table steps have changed since" in page
        assert "344 rows and 9 columns" in page
        assert "[body_mass_g] &gt; 4000" in page
        assert page.count("* plotly.js v") == 1
