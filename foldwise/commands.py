"""What each command does. Each imports only what it needs, so that none waits for the others' libraries."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Literal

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


def fit(
    file: Path,
    target: str | None,
    recipe_file: Path | None,
    out: Path,
    rows: Literal["all", "train"] = "all",
    steps_only: bool = False,
    tables: Literal["csv", "parquet"] | None = None,
    verify: bool = True,
) -> None:
    from core.delivery.deliver import deliver
    from core.delivery.tables import predictions_file, transformed_file
    from core.delivery.verify import Probe
    from core.evaluation.evaluate import shown
    from core.evaluation.metrics import chosen_metric
    from core.export.bundle import Contents
    from core.export.files import guard_note_on
    from core.pipeline.dataset import dataset_of
    from core.pipeline.suggest import suggested
    from core.recipe.recipe import Recipe
    from core.storage.applying import unlike, with_features
    from core.table.read import read_cells, type_cells
    from core.table.source import Source

    recipe, source = _recipe(recipe_file) if recipe_file else Recipe(target=target), Source.from_path(file)
    table = type_cells(source, cells := read_cells(source, recipe.read), recipe.read)
    if recipe.seen and (kept := with_features(recipe, table, recipe.seen)) != recipe:
        recipe, table = kept, type_cells(source, cells, kept.read)
    dataset, probe = dataset_of(table, recipe), Probe.of(cells, table) if verify else None
    done = deliver(
        dataset, recipe if recipe_file else suggested(dataset, recipe), Contents(rows, not steps_only), probe
    )
    bundle = done.bundle
    if tables:
        bundle.files[f"transformed.{tables}"] = transformed_file(dataset, done.recipe, tables)
    if tables and bundle.evaluation:
        bundle.files[f"out-of-fold.{tables}"] = predictions_file(dataset, done.recipe, bundle.evaluation, tables)
    bundle.write(out)

    for note in table.notes:
        print(f"Note: {note.text}")
        if note.check and note.fix:
            options = note.fix.applied_to(recipe.read).model_dump_json(exclude_defaults=True)
            print(f'      {note.fix.label} with "read": {options} in the recipe.')
    guarded = filter(None, (guard_note_on(name, data) for name, data in bundle.files.items()))
    for remark in (*unlike(recipe, table), *bundle.notes, *guarded):
        print(f"Note: {remark}")
    for finding in (each for each in done.findings if each.key not in recipe.dismissed):
        print(f"Finding ({finding.kind}): {finding.message}")
    for line in filter(None, [done.searched and done.searched.sentence(done.recipe), done.verified]):
        print(line)
    if bundle.evaluation:
        metric, test = chosen_metric(recipe.metric, bundle.evaluation.target), bundle.evaluation.test
        print(
            bundle.evaluation.verdict(metric), f"On the test rows it is {shown(test.scores[metric])}." if test else ""
        )
    print(f"Wrote {', '.join(bundle.files)} to {out}")


def predict(bundle: Path, file: Path, out: Path, encoding: str | None = None) -> None:
    from core.export.shipped import Shipped
    from core.export.stream import score_folder, score_path

    if out.resolve() == file.resolve():
        raise FoldwiseError("--out names the input file, which would be overwritten. Choose another name.")
    if out.suffix.lower() in (".xlsx", ".xls", ".gz", ".zip"):
        raise FoldwiseError(f"--out cannot end in {out.suffix}: the output is CSV, or Parquet if it ends in .parquet.")
    if file.is_dir():
        done = score_folder(bundle, file, out, encoding)
    else:
        done = [score_path(Shipped.from_folder(bundle), file, out, encoding)]
    for written in (each for each in done if not each.error):
        for warning in written.warnings:
            print(f"Note{f' on {written.out.name}' * file.is_dir()}: {warning}", file=sys.stderr)
        unread = f", {written.unread:,} of them with a problem and no answer" if written.unread else ""
        print(f"Wrote {written.rows:,} rows to {written.out}{unread}", *filter(None, [written.verdict]), sep="\n")
    if errors := [each.error for each in done if each.error]:
        raise FoldwiseError(f"{len(errors)} of {len(done)} files were not scored. {' '.join(errors[:3])}")


def scheduler(host: str, port: int) -> None:
    """Dask's own scheduler command, in a process that can import `core`, which it needs to read the tasks."""
    from core.jobs.cluster import need_dask

    need_dask()
    from distributed.cli.dask_scheduler import main

    main(["--host", host, "--port", str(port), "--no-dashboard", "--dashboard-address", f"{host}:0"])


def worker(scheduler: str, host: str, processes: int) -> None:
    """Dask's own worker command, in a process that can import `core`."""
    from core.jobs.cluster import need_dask

    need_dask()
    from distributed.cli.dask_worker import main

    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(APP_ROOT), os.environ.get("PYTHONPATH")]))
    os.environ.pop("FOLDWISE_SCHEDULER", None)
    main(
        [
            scheduler,
            "--host",
            host,
            "--nworkers",
            str(processes),
            "--nthreads",
            "1",
            "--no-dashboard",
            "--dashboard-address",
            f"{host}:0",
        ]
    )


def _recipe(path: Path) -> "Recipe":
    from core.recipe.recipe import Recipe
    from core.table.source import Source

    return Recipe.from_json(Source.from_path(path).data)
