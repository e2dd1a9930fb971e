"""The page Join and history, and its tables on the pages after it."""

import pandas as pd

from core.recipe.recipe import Recipe
from core.table.source import Source
from tests.history.tables import log
from tests.history.test_suggestions import visits
from tests.pages.driver import App

USERS = pd.DataFrame({"user": ["ann", "bob", "cy"], "age": [31.5, 52, 17]})


def source(rows, name="rows.csv"):
    return Source(name, rows.to_csv(index=False).encode())


def upload(app, label, file):
    box = next(each for each in app.test.file_uploader if each.label.startswith(label))
    box.set_value((file.name, file.data, "text/csv"))
    return app.settle()


def with_users(users=USERS):
    return upload(App(source(log()), Recipe(target="y")).open("history"), "A further table", source(users, "users.csv"))


def test_a_join_is_suggested_shown_added_kept_and_shipped():
    app = with_users()
    assert "of the rows have a match in `users`. The commonest keys without one: `di`" in app.text
    assert not app.recipe.table
    app.click("Add to recipe")
    assert app.recipe.table[0].params == {"table": "users", "on": ["user"]}
    again = App(token=app.token).open("export")
    assert "3 rows of the table `users`" in again.text
    upload(again.open("score"), "In place of", source(USERS.rename(columns={"age": "years"})))
    assert "lacks `age`" in again.errors
    assert not again.click("Stop using `rows.csv` as the table `users`").errors


def test_repeated_keys_are_asked_about():
    app = with_users(pd.concat([USERS, USERS.assign(age=1)]))
    assert "several rows, and a join never multiplies rows" in app.errors
    assert not app.click("Add to recipe").recipe.table
    app.set("selectbox", "If a key has several rows", "Take the mean").click("Add to recipe")
    assert app.work.workspace.prepared.frame["age"].max() == 26.5


def test_history_of_the_target_asks_for_the_time_role_and_gets_a_delay():
    app = App(source(log()), Recipe(target="y")).open("history").tab("history:section", "History")
    assert "It counts" in app.text
    app.set("selectbox", "Gives", "Mean").set("selectbox", "Of", "y")
    assert "needs the time role on `day`" in app.text and not app.click("Add to recipe").recipe.table
    app.click("Give `day` the time role").click("Add to recipe")
    assert app.recipe.table[0].params["delay"] == 1
    assert any(name.startswith("mean of y by") for name in app.work.workspace.dataset.types)
    assert not app.open("score").tab("score:section:0", "What if").errors


def test_suggested_features_are_added_in_one_edit():
    app = App(source(visits(1.5, 0, 1500)), Recipe(target="y", roles={"user": "ignore"})).open("history")
    app.tab("history:section", "Suggest history features").click("Give `day` the time role")
    app.click("Find features that help")
    assert "worth having" in app.text
    app.click(next(each.label for each in app.test.button if each.label.startswith("Add ")))
    assert app.recipe.table[0].params["key"] == ["user"]
    assert not app.click("Undo").recipe.table
