"""A file's whole way through the command line, on which every reader of it must agree with the app."""

import json
import pickle
import runpy
import sys
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from core.pipeline.dataset import dataset_of
from core.pipeline.fit import fit_recipe
from core.pipeline.stages import columns_taken
from core.recipe.recipe import Recipe
from core.table.cutting import pieces
from core.table.read import read_table
from core.table.source import Source
from foldwise.cli import main
from tests.support import PlainUnpickler, assert_same_predictions


class Journey:
    """A bundle fitted on the file, by the suggested recipe unless `recipe` has a recipe's fields."""

    def __init__(self, folder, name, data, target, **recipe):
        self.folder, self.path = folder / "bundle", folder / name
        self.path.write_bytes(data.encode() if isinstance(data, str) else data)
        (given := folder / "given.json").write_text(json.dumps({"version": 1, "target": target, **recipe}), "utf-8")
        how = ["--recipe", str(given)] if recipe else ["--target", target]
        assert main(["fit", str(self.path), *how, "--out", str(self.folder), "--no-verify"]) == 0
        with (self.folder / "pipeline.pkl").open("rb") as file:
            self.pipeline = PlainUnpickler(file).load()
        self.metrics = json.loads((self.folder / "metrics.json").read_text("utf-8"))

        made = Recipe.from_json((self.folder / "recipe.json").read_bytes())
        self.table = read_table(Source.from_path(self.path), made.read)
        dataset = dataset_of(self.table, made)
        fitted = fit_recipe(dataset, made, np.arange(dataset.table.rows))
        self.predictions = fitted.pipeline.predict(self.table.frame[columns_taken(dataset, made)])
        """The app's, from the typed table."""

    def scored(self, data=None, name="new.csv"):
        """By `foldwise predict`, a few rows at a time."""
        path = self.path if data is None else self.path.with_name(name)
        if data is not None:
            path.write_bytes(data.encode() if isinstance(data, str) else data)
        (out := self.path.with_name("scored.csv")).unlink(missing_ok=True)
        with patch.object(pieces, "PIECE_BYTES", max(path.stat().st_size // 3, 300)):
            assert main(["predict", str(self.folder), str(path), "--out", str(out)]) == 0
        return pd.read_csv(out)

    def by_readme(self):
        """The names that the script in the bundle's README leaves, `rows` and `predictions` among them."""
        (self.folder / self.path.name).write_bytes(self.path.read_bytes())
        readme, names = (self.folder / "README.md").read_text("utf-8").splitlines(), {}
        with chdir(self.folder):
            exec("\n".join(line[4:] for line in readme if line.startswith("    ") and "pip install" not in line), names)
        return names

    def by_train_script(self):
        out = self.path.with_name("retrained")
        with patch.object(sys, "argv", ["train.py", str(self.path), "--out", str(out)]):
            runpy.run_path(str(self.folder / "train.py"), run_name="__main__")
        return pickle.loads(Path(out, "pipeline.pkl").read_bytes())

    def assert_all_agree(self):
        script = self.by_readme()
        assert_same_predictions(self.predictions, script["predictions"], 1e-6)
        assert_same_predictions(self.predictions, self.by_train_script().predict(script["rows"]), 1e-6)
        assert_same_predictions(self.predictions, self.scored()["prediction"], 1e-6)
        return self
