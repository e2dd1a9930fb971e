"""The product as users install it. The journeys beside this file run on the wheel, outside the checkout."""

import shutil
from pathlib import Path

import pytest

from tests.browser.installing import install
from tests.support import ROOT


def git_url():
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("needs git, and a clone")
    return f"git+{ROOT.as_uri()}"


def test_a_git_url_installs_what_the_wheel_does(site, tmp_path):
    assert files_in(install(git_url(), tmp_path)) == files_in(site)
    assert Path("foldwise/.streamlit/config.toml") in files_in(site)


def files_in(site):
    found = (path for path in (site / "foldwise").rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(site) for path in found}
