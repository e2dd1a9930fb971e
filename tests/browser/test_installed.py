"""The product as users install it. The journeys beside this file run on the wheel, outside the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from core.examples import EXAMPLES
from tests.browser.driver import penguins_to_pickle, serving
from tests.browser.installing import install
from tests.support import ROOT


def git_url():
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("needs git, and a clone")
    return f"git+{ROOT.as_uri()}"


def test_a_git_url_installs_what_the_wheel_does(site, tmp_path):
    assert files_in(install(git_url(), tmp_path)) == files_in(site)
    assert Path("foldwise/.streamlit/config.toml") in files_in(site)


@pytest.mark.slow
def test_the_install_from_a_git_url_runs_the_main_job(visit, tmp_path_factory):
    site, folder = install(git_url(), tmp_path_factory.mktemp("git")), tmp_path_factory.mktemp("elsewhere")
    (script,) = (site / "bin").iterdir()
    with serving([sys.executable, script, "--port"], folder, PYTHONPATH=str(site)) as url:
        penguins_to_pickle(visit(url), folder)


def files_in(site):
    found = (path for path in (site / "foldwise").rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(site) for path in found}


USERS_SCRIPT = """
import sys
import core, ui
path = list(sys.path)
import foldwise, pandas as pd

model = foldwise.fit("penguins.csv", recipe={
    "target": "species", "cv": {"folds": 2}, "steps": [{"kind": "cap_outliers"}, {"kind": "scale"}]
})
model.save("bundle")
assert foldwise.load("bundle").predict("penguins.csv")["prediction"][0] == "Adelie"
assert (sys.path, core.OWNER, ui.OWNER) == (path, "user", "user")
assert not [name for name in sys.modules if name.startswith(("core.", "ui."))]
foldwise.app(pd.read_csv("penguins.csv").head(123), port=int(sys.argv[1]))
"""


def test_the_api_works_beside_the_users_own_core_and_ui(site, visit, tmp_path):
    for name in ("core", "ui", "pages"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("OWNER = 'user'")
    (tmp_path / "app.py").write_text("raise SystemExit")
    (tmp_path / "penguins.csv").write_bytes(EXAMPLES["penguins"].content())
    (tmp_path / "mine.py").write_text(USERS_SCRIPT)
    with serving([sys.executable, "mine.py"], tmp_path, PYTHONPATH=str(site)) as url:
        user = visit(url)
        user.sees("123 rows")
        user.choose("Target", "sex")
        user.go("Evaluate")
        user.sees("always predicting")
    script = [sys.executable, "bundle/train.py", "penguins.csv", "--out", "again"]
    subprocess.run(script, cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "again" / "pipeline.pkl").exists()
