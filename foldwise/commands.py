"""What each command does. Each imports only what it needs, so that none waits for the others' libraries."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from core.errors import FoldwiseError
from core.phrases import quoted
from core.progress import part_of
from foldwise.terminal import shown_progress, tidy_when_stopped

if TYPE_CHECKING:
    from core.advice.finding import Finding
    from core.export.deliver import Delivery
    from foldwise._fit import Run


def serve(port: int | None) -> None:
    from foldwise._serve import serve

    serve(port)


def inspect(file: Path, recipe_file: Path | None) -> None:
    from core.recipe.counters import read_by
    from core.table.profile import inspection
    from foldwise._read import recipe_of, source_of

    table = read_by(recipe_of(recipe_file), source_of(file))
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
    auto: float | None = None,
    further: Sequence[str] = (),
) -> None:
    from core.export.bundle import Contents
    from core.export.output.destination import Destination
    from core.export.output.manifest import FILES
    from core.export.output.ownership import check_not_inputs
    from core.export.output.swap import recover
    from core.export.tables import cleaned_file, predictions_file, transformed_file
    from core.recipe.recipe import Recipe
    from core.table.source import Source
    from foldwise._fit import Piloting, run

    piloting = None if auto is None else Piloting(auto, _print_first)
    recover(out)  # first, as the recipe may be among the files to put back
    followed = Source.from_path(recipe_file).data if recipe_file else None
    recipe = Recipe(target=target) if followed is None else Recipe.from_json(followed)
    stems = ["cleaned", "transformed", *(["out-of-fold"] if recipe.target else [])]
    extras = [f"{stem}.{tables}" for stem in stems] if tables else []
    destination, paths = Destination(out, file, followed), _named_files(further)
    check_not_inputs([out / name for name in (*FILES, *extras)], list(paths.values()))
    destination.check([*FILES, *extras])

    with shown_progress() as progress:
        progress(0, f"Reading {file.name}")
        done = run(
            Source.from_path(file),
            recipe,
            {name: Source.from_path(path) for name, path in paths.items()},
            suggest=recipe_file is None,
            contents=Contents(rows, not steps_only),
            verify=verify,
            auto=piloting,
            progress=part_of(progress, 0, 0.95),
        )
        bundle, fitted = done.delivery.bundle, done.delivery.recipe
        files = bundle.files
        progress(0.95, "Writing the files")
        if tables:
            files[f"cleaned.{tables}"] = cleaned_file(done.table, fitted, tables)
            files[f"transformed.{tables}"] = transformed_file(done.dataset, fitted, tables)
        if tables and bundle.evaluation:
            files[f"out-of-fold.{tables}"] = predictions_file(done.dataset, fitted, bundle.evaluation, tables)
        with tidy_when_stopped():
            written, notes = destination.write(files)
    _print_results(done, notes)
    print(f"Wrote {', '.join(written)} to {out}")


def _named_files(given: Sequence[str]) -> dict[str, Path]:
    paths = {}
    for each in given:
        name, _, path = each.partition("=")
        if not (name and path):
            raise FoldwiseError(f"--with takes NAME=FILE, such as planes=planes.csv, but it is {quoted(each)}.")
        if name in paths:
            raise FoldwiseError(f"--with names {quoted(name)} twice. Give one file for it.")
        paths[name] = Path(path).expanduser() if path.startswith("~/") else Path(path)
    return paths


def _print_first(doubts: list["Finding"]) -> None:
    from tqdm import tqdm

    lines = [f"Finding ({each.kind}): {each.message}" for each in doubts]
    if lines:  # above the progress line, if there is one
        tqdm.write(
            "\n".join([*lines, "The autopilot goes on, and its model will make the most of this. Ctrl+C stops it."])
        )
        sys.stdout.flush()


def _print_results(run: "Run", notes: list[str]) -> None:
    from core.evaluation.metrics import chosen_metric
    from core.export.output.files import guard_note_on
    from core.pipeline.further import doubts_about
    from core.storage.applying import unlike

    done, recipe, table = run.delivery, run.given, run.table
    bundle = done.bundle
    for note in table.notes:
        print(f"Note: {note.text}")
        if note.check and note.fix:
            options = note.fix.applied_to(recipe.read).model_dump_json(exclude_defaults=True)
            print(f'      {note.fix.label} with "read": {options} in the recipe.')
    guarded = filter(None, (guard_note_on(name, data) for name, data in bundle.files.items()))
    held = filter(None, [bundle.holdings])
    for remark in (*doubts_about(table.further), *unlike(recipe, table), *bundle.notes, *held, *guarded, *notes):
        print(f"Note: {remark}")
    findings = [each for each in done.findings if not each.is_dismissed(recipe)]
    on_one_screen = all(stream and stream.isatty() for stream in (sys.stdout, sys.stderr))
    for finding in (each for each in findings if not (each.flatters and on_one_screen) and each not in run.said_first):
        print(f"Finding ({finding.kind}): {finding.message}")
    _print_questions(done)
    piloted = [done.piloted.sentence(), done.piloted.simple_sentence(), *done.piloted.notes] if done.piloted else []
    for line in filter(
        None, [done.searched and done.searched.sentence(done.recipe), *piloted, *done.segments, done.verified]
    ):
        print(line)
    if bundle.evaluation:
        metric = chosen_metric(done.recipe.metric, bundle.evaluation.target)
        print(bundle.evaluation.verdict(metric), bundle.evaluation.on_the_test_rows(metric))
    _warn_of([each.message for each in findings if each.flatters])


def _print_questions(done: "Delivery") -> None:
    from core.advice.questions import question_about
    from core.evaluation.metrics import chosen_metric

    asked, evaluation = done.questions, done.bundle.evaluation
    if not (asked.each and evaluation):
        return
    metric = chosen_metric(done.recipe.metric, evaluation.target)
    for each in asked.each:
        print(f"Question: {question_about(each.column)} {asked.sentence(each, metric)}")
    if asked.note:
        print(f"      {asked.note}")
    first = asked.each[0].column
    yes, no = (json.dumps([*given, first], ensure_ascii=False) for given in (done.recipe.known, done.recipe.too_late))
    print(f'      Answer in recipe.json, with "known": {yes} or "too_late": {no}, and fit again with --recipe.')


def _warn_of(serious_findings: list[str]) -> None:
    print(end="", flush=True)  # so that a log of both streams keeps their order
    for message in serious_findings:
        print(f"Warning: The model's score may be too good. {message}", file=sys.stderr)


def predict(
    bundle: Path,
    file: Path,
    out: Path,
    encoding: str | None = None,
    explain: bool = False,
    reasons: int = 0,
    interval: float | None = None,
    newer: Sequence[str] = (),
) -> None:
    if out.suffix.lower() in (".xlsx", ".xls", ".gz", ".zip"):
        raise FoldwiseError(f"--out cannot end in {out.suffix}: the output is CSV, or Parquet if it ends in .parquet.")
    from core.export.output.ownership import check_not_inputs
    from core.export.scoring.extras import Extras
    from core.export.scoring.stream import claiming, outputs_of, score_path, score_paths
    from core.export.shipped import Shipped
    from core.export.summary import serious_findings_in
    from core.table.source import Source

    outputs, model = outputs_of(file, out), Shipped.from_folder(bundle)
    extras, paths = Extras(explain, reasons, interval), _named_files(newer)
    extras.check(model)
    check_not_inputs(list(outputs.values()), list(paths.values()))
    model = model.with_tables({name: Source.from_path(path) for name, path in paths.items()})
    with (
        tidy_when_stopped(),
        claiming(list(outputs.values()), bundle),
        shown_progress(file.is_dir()) as progress,
    ):
        if file.is_dir():
            done = score_paths(model, outputs, encoding, extras, progress)
        else:
            progress(0, f"Reading {file.name}")
            done = [score_path(model, file, out, encoding, extras, progress)]
    if not any(each.error for each in done):  # a mistake ends with its one line
        _warn_of(serious_findings_in(bundle))
    for note in model.notes:
        print(f"Note: {note}", file=sys.stderr)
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
    from dask import config
    from distributed.cli.dask_scheduler import main

    # It would drop an idle worker's copy of the table, and losing the other worker would then lose the job.
    config.set({"distributed.scheduler.active-memory-manager.start": False})
    main(["--host", host, "--port", str(port), "--no-dashboard", "--dashboard-address", f"{host}:0"])


def worker(scheduler: str, host: str, processes: int) -> None:
    """Dask's own worker command, in a process that can import `core`."""
    from core.jobs.cluster import need_dask

    need_dask()
    from distributed.cli.dask_worker import main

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
