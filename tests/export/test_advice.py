"""The advisor's findings and questions, wherever a bundle goes."""

import io
import json
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout
from html import unescape

import pytest

import foldwise
from core.advice.scope import ALL_CLEAR, scope
from core.export.deliver import deliver
from core.export.output.ownership import unchanged_files
from core.export.readme import with_warnings
from core.markdown import prose
from foldwise.cli import main
from tests.advice.trips import trips
from tests.support import prepared, read, recipe

LEAK = "![a](b) <i>"
WARNING = "Warning: The model's score may be too good. "


class Terminal(io.StringIO):
    def isatty(self):
        return True


def run(*arguments, stream=io.StringIO):
    with redirect_stdout(stream()), redirect_stderr(stream()):
        assert main(list(map(str, arguments))) == 0
        return sys.stdout.getvalue(), sys.stderr.getvalue()


def fit(folder, out, stream=io.StringIO, **fields):
    (folder / "r.json").write_text(recipe(target="late", cv={"folds": 2}, **fields).to_json(), encoding="utf-8")
    return run("fit", folder / "t.csv", "--recipe", folder / "r.json", "--out", out, "--no-verify", stream=stream)


def text_of(report):
    return unescape(report.decode().split("<body>")[1])


@pytest.fixture(scope="module")
def leaky(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("leaky"), trips()
    rows.assign(**{LEAK: rows["late"] * 2}).to_csv(folder / "t.csv", index=False)
    out, err = fit(folder, folder / "b", known=["length"])
    metrics = json.loads((folder / "b" / "metrics.json").read_bytes())
    return folder, out, err, metrics


def test_fit_warns_on_stderr_and_asks_on_stdout(leaky):
    _, out, err, metrics = leaky
    (finding,), asked = metrics["findings"], metrics["questions"][0]
    assert finding["serious"]
    assert err == f"{WARNING}{finding['message']}\n"
    assert f"Finding (target_leak): {finding['message']}" in out
    assert (asked["column"], asked["metric"], asked["with"]) == (LEAK, "r2", metrics["cv"]["r2"]["mean"])
    assert f"you predict? R² is 1.000 with “{LEAK}” and {asked['without']:.3f} without it." in out
    assert f'"known": ["length", "{LEAK}"] or "too_late": ["{LEAK}"]' in out


def test_a_terminal_shows_a_serious_finding_once(leaky, tmp_path):
    folder, _, _, metrics = leaky
    assert "".join(fit(folder, tmp_path, Terminal)).count(metrics["findings"][0]["message"]) == 1


def test_the_report_the_readme_and_the_summary_lead_with_the_finding(leaky):
    folder, _, _, metrics = leaky
    top = text_of((folder / "b" / "report.html").read_bytes()).split("<h2>")[0]
    assert "This score may be too good." in top
    assert f"“{LEAK}”" in top
    assert LEAK.encode() not in (folder / "b" / "report.html").read_bytes().split(b"<body>")[1].split(b"<figure>")[0]
    heading, lead, block, *_ = (folder / "b" / "README.md").read_text("utf-8").split("\n\n")
    assert (heading, "may be too good" in lead) == ("# A pipeline made with Foldwise", True)
    assert block == f"- {prose(metrics['findings'][0]['message'])}"
    assert f"Is “{LEAK}” known at the moment you predict? R² is 1.000 with it" in repr(foldwise.load(folder / "b"))


def test_a_finding_is_one_line_of_text_in_the_readme_and_no_code_to_run():
    readme = with_warnings("# Title\n\nFacts\n\nRest\n", ["“a\n\n# b\r<i>” is *c*"], ["Is “[d](e)” known?"])
    _, _, finding, _, _, _, question, last = filter(None, readme.splitlines())
    assert (finding, question, last) == ("- `a  # b <i>` is `*c*`", "- Is `[d](e)` known?", "Rest")


def test_predict_repeats_the_open_serious_findings_of_any_bundle(leaky, tmp_path):
    folder, _, err, metrics = leaky
    bundle = shutil.copytree(folder / "b", tmp_path / "b")

    def warned(written=None):
        if written is not None:
            (bundle / "metrics.json").write_text(json.dumps(written), encoding="utf-8")
        said = run("predict", bundle, folder / "t.csv", "--out", tmp_path / "scored.csv")[1]
        return "".join(line for line in said.splitlines(keepends=True) if line.startswith("Warning"))

    assert warned() == err
    (bundle / "foldwise-manifest.json").unlink()
    assert "README.md" in unchanged_files(bundle)
    released = {key: value for key, value in metrics["findings"][0].items() if key != "serious"}
    assert warned({"findings": [released, released | {"kind": "overfit"}]}) == err
    assert warned({"findings": [released | {"dismissed": True}]}) == warned(["damaged"]) == ""


def test_a_dismissed_finding_raises_no_warning(leaky, tmp_path):
    assert fit(leaky[0], tmp_path, dismissed=[f"target_leak:{LEAK}"])[1] == ""
    assert b"may be too good" not in (tmp_path / "README.md").read_bytes() + (tmp_path / "report.html").read_bytes()


def test_a_report_without_findings_gives_the_answers_and_claims_only_what_was_checked():
    rows = trips().assign(delay=lambda rows: rows["delay"] + rows["noise"], gate=lambda rows: rows["noise"] ** 2)
    dataset, made = prepared(read(rows), target="late", cv={"folds": 3}, too_late=["gate"], known=["delay"])
    done = deliver(dataset, made)
    page, covered = text_of(done.bundle.files["report.html"]), scope(dataset, made)
    assert all(line in page for line in (ALL_CLEAR, *covered.checked, *covered.unchecked))
    assert "“delay”: yes, it is known." in page
    assert "“gate”: no, it comes later" in page
    assert "<td>too late</td>" in page
    assert "“delay”: not answered" not in page
    assert done.questions.sentence(done.questions.each[0], "r2") in page
    assert "gate" not in done.bundle.columns
