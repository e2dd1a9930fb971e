"""Building and installing the package."""

import subprocess
import sys
import zipfile

from tests.support import ROOT


def python(*arguments):
    done = subprocess.run([sys.executable, "-m", *map(str, arguments)], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def wheel(folder):
    python("build", "--no-isolation", "--outdir", folder, ROOT)  # through the sdist
    (built,) = folder.glob("*.whl")
    assert {name.split("/")[0].split("-")[0] for name in zipfile.ZipFile(built).namelist()} == {"foldwise"}
    return built


def install(package, site):
    python(
        "pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--target", site, package
    )
    return site
