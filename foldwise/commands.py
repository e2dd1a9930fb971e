"""What each command does. Each imports only what it needs, so that none waits for the others' libraries."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from core.errors import FoldwiseError
from foldwise import APP_ROOT

if TYPE_CHECKING:
    from core.recipe.recipe import Recipe


def serve(port: int | None) -> None:
    from streamlit.web.cli import main as streamlit

    if port is not None and not 0 < port < 65536:
        raise FoldwiseError(f"--port must be from 1 to 65535, but it is {port}.")
    flags = [] if port is None else ["--server.port", str(port)]
    streamlit(["run", str(APP_ROOT / "app.py"), *flags], prog_name="foldwise")


def inspect(file: Path, recipe_file: Path | None) -> None:
    from core.table.profile import inspection
    from core.table.read import read_table
    from core.table.source import Source

    table = read_table(Source.from_path(file), _recipe(recipe_file).read if recipe_file else None)
    print(json.dumps(inspection(table), indent=2, ensure_ascii=False))


def fit(file: Path, target: str | None, recipe_file: Path | None, out: Path) -> None:
    from core.evaluation.evaluate import shown
    from core.export.bundle import build_bundle
    from core.pipeline.dataset import dataset_of
    from core.pipeline.suggest import suggested
    from core.recipe.recipe import Recipe
    from core.table.read import read_table
    from core.table.source import Source

    recipe = _recipe(recipe_file) if recipe_file else Recipe(target=target)
    table = read_table(Source.from_path(file), recipe.read)
    dataset = dataset_of(table, recipe)
    bundle = build_bundle(dataset, recipe if recipe_file else suggested(dataset, recipe))
    bundle.write(out)
    for note in table.notes:
        print(f"Note: {note.text}")
        if note.check and note.fix:
            options = note.fix.applied_to(recipe.read).model_dump_json(exclude_defaults=True)
            print(f'      {note.fix.label} with "read": {options} in the recipe.')
    for remark in bundle.notes:
        print(f"Note: {remark}")
    if bundle.evaluation:
        metric, test = bundle.evaluation.metrics[0].name, bundle.evaluation.test
        print(
            bundle.evaluation.verdict(metric), f"On the test rows it is {shown(test.scores[metric])}." if test else ""
        )
    print(f"Wrote {', '.join(bundle.files)} to {out}")


def predict(bundle: Path, file: Path, out: Path) -> None:
    from core.export.files import to_csv, write_atomically
    from core.export.score import score_file
    from core.table.source import Source

    if out.resolve() == file.resolve():
        raise FoldwiseError("--out names the input file, which would be overwritten. Choose another name.")
    if out.suffix.lower() in (".xlsx", ".xls", ".gz", ".zip"):
        raise FoldwiseError(f"--out cannot end in {out.suffix}: the output is CSV, or Parquet if it ends in .parquet.")
    scored = score_file(bundle, Source.from_path(file))
    write_atomically(out, scored.frame.to_parquet() if out.suffix == ".parquet" else to_csv(scored.frame))
    for warning in scored.warnings:
        print(f"Note: {warning}", file=sys.stderr)
    print(f"Wrote {len(scored.frame):,} rows to {out}")


def _recipe(path: Path) -> "Recipe":
    from core.recipe.recipe import Recipe
    from core.table.source import Source

    return Recipe.from_json(Source.from_path(path).data)
