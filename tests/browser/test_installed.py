"""The product as users install it, run outside the checkout."""

import shutil
import subprocess
import sys
import zipfile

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


def git_url(folder):
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("needs git, and a clone")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_the_installed_app_runs_the_journey(package, visit, tmp_path):
    site = tmp_path / "site"
    python("pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "--target", site, package(tmp_path))
    assert (site / "foldwise" / ".streamlit" / "config.toml").exists()
    command = [sys.executable, site / "bin" / "foldwise", "--port"]
    with serving(command, tmp_path, PYTHONPATH=str(site)) as url:
        penguins_to_pickle(visit(url), tmp_path)
