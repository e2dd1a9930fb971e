"""The product as users install it, run outside the checkout."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.browser.driver import penguins_to_pickle, serving
from tests.support import ROOT


def python(*arguments):
    done = subprocess.run([sys.executable, "-m", *map(str, arguments)], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def wheel(folder):
    python("build", "--no-isolation", "--outdir", folder, ROOT)  # through the sdist
    (built,) = folder.glob("*.whl")
    assert {name.split("/")[0].split("-")[0] for name in zipfile.ZipFile(built).namelist()} == {"foldwise"}
    return built


def git_url():
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("needs git, and a clone")
    return f"git+{ROOT.as_uri()}"


def installed(package, site):
    python(
        "pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--target", site, package
    )
    return {path.relative_to(site) for path in (site / "foldwise").rglob("*") if path.is_file()}


def test_the_installed_app_runs_the_journey_and_a_git_url_installs_the_same(visit, tmp_path):
    files = installed(wheel(tmp_path), site := tmp_path / "site")
    assert Path("foldwise/.streamlit/config.toml") in files
    command = [sys.executable, site / "bin" / "foldwise", "--port"]
    with serving(command, tmp_path, PYTHONPATH=str(site)) as url:
        penguins_to_pickle(visit(url), tmp_path)
    assert installed(git_url(), tmp_path / "from git") == files
