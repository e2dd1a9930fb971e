"""A file to score whose columns have the names that the recipe gives them."""

import json

import pytest

from core.errors import FoldwiseError
from core.export.scoring.score import score_source
from core.export.shipped import Shipped
from core.table.source import Source
from foldwise.cli import main


def test_the_refusal_names_the_renaming(tmp_path):
    rows = "".join(f"{n % 7 + 0.5},{n % 3},{n % 7 * 2.1 + n / 9}\n" for n in range(40))
    names = [("area", "size"), ("size", "Living area")]
    steps = [{"kind": "rename_column", "params": {"column": old, "name": new}} for old, new in names]
    data, recipe, bundle = (tmp_path / name for name in ("t.csv", "recipe.json", "bundle"))
    data.write_text(f"area,rooms,y\n{rows}", "utf-8")
    recipe.write_text(json.dumps({"version": 1, "target": "y", "table": steps, "cv": {"folds": 2}}), "utf-8")
    assert main(["fit", str(data), "--recipe", str(recipe), "--out", str(bundle), "--no-verify"]) == 0
    model = Shipped.from_folder(bundle)
    with pytest.raises(FoldwiseError, match=r"“area” is called “Living area” only after .* Give it its old name"):
        score_source(model, Source("new.csv", f"Living area,rooms,y\n{rows}".encode()), None)
    with pytest.raises(FoldwiseError, match=r"lacks “area”, which the pipeline needs\. It has “other”"):
        score_source(model, Source("new.csv", f"other,rooms,y\n{rows}".encode()), None)
