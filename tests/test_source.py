"""What the source must keep to, in order to run with other libraries and on other systems than ours."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.support import ROOT

OURS = ("core", "foldwise", "pages", "ui")
FILES = [ROOT / "app.py", *(path for package in OURS for path in (ROOT / package).rglob("*.py"))]
NODES = [(path, node) for path in FILES for node in ast.walk(ast.parse(path.read_bytes()))]
EXTRAS = {"dask": "dask", "distributed": "dask", "umap": "umap-learn", "pyreadstat": "pyreadstat"}
EXTRAS |= {name: name for name in ("lightgbm", "xgboost", "catboost")}
"""Modules that need not be installed, and the requirement that brings each."""


def nodes(kind):
    return [node for _, node in NODES if isinstance(node, kind)]


def imported():
    """The dotted names of all that comes from outside."""
    names = {alias.name for node in nodes(ast.Import) for alias in node.names}
    names |= {f"{node.module}.{alias.name}" for node in nodes(ast.ImportFrom) for alias in node.names}
    return {name for name in names if name.split(".")[0] not in OURS}


def names_in(requirements):
    return {re.match(r"[\w-]+", line)[0].lower().replace("_", "-") for line in requirements}


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def test_every_import_is_declared():
    declared = names_in((ROOT / "requirements.txt").read_text(encoding="utf-8").split())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    optional = names_in(line for extra in project["optional-dependencies"].values() for line in extra)
    providers = packages_distributions()
    modules = {name.split(".")[0] for name in imported()} - set(sys.stdlib_module_names)
    assert {module for module in modules if not names_in(providers.get(module, [])) & declared} == set(EXTRAS)
    assert set(EXTRAS.values()) <= optional


def test_our_modules_are_named_only_where_the_wheel_can_rename_them():
    names = [alias.name for node in nodes(ast.Import) for alias in node.names]
    names += [node.value for node in nodes(ast.Constant) if isinstance(node.value, str) and "." in node.value]
    assert [name for name in names if re.match(r"(core|ui)(\.\w|$)", name)] == []


def test_no_private_name_of_a_library_is_used():
    attributes = nodes(ast.Attribute)
    ours = {node.name for node in nodes(ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)}
    ours |= {node.id for node in nodes(ast.Name) if isinstance(node.ctx, ast.Store)}
    ours |= {node.attr for node in attributes if isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"}
    named_tuples = {"_asdict", "_fields", "_make", "_replace"}
    used = {node.attr for node in attributes} | {part for name in imported() for part in name.split(".")}
    assert set(filter(is_private, used)) - ours - named_tuples == {"_exit"}  # os._exit is documented


def takes_the_systems_encoding(call):
    name = ast.unparse(call.func).rpartition(".")[2]
    keywords = {keyword.arg: ast.unparse(keyword.value) for keyword in call.keywords}
    if "encoding" in keywords or (name == "read_text" and call.args):
        return False
    if name == "open" and ast.unparse(call.func) not in ("os.open", "archive.open", "gzip.open"):
        return not any(re.fullmatch(r"'[rwax+]*b\+?'", ast.unparse(argument)) for argument in call.args)
    return name in ("read_text", "write_text") or (name in ("run", "Popen") and keywords.get("text") == "True")


def test_text_files_are_opened_with_an_encoding():
    calls = [(path, node) for path, node in NODES if isinstance(node, ast.Call)]
    assert [f"{path.name}: {ast.unparse(call)}" for path, call in calls if takes_the_systems_encoding(call)] == []


def test_every_file_can_be_checked_out_on_windows_and_macos():
    folders = [ROOT / name for name in (*OURS, "benchmarks", "docs", "tests")]
    paths = [path.relative_to(ROOT) for folder in folders for path in folder.rglob("*")]
    paths = [path for path in paths if "__pycache__" not in path.parts]
    portable = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))[\w.-]*[\w-]", re.ASCII | re.IGNORECASE)
    assert [path for path in paths if not portable.fullmatch(path.name) or len(str(path)) > 150] == []
    assert len({str(path).lower() for path in paths}) == len(paths)


def test_no_two_portable_modules_define_the_same_name():
    """train.py holds them side by side."""
    names = ["main", "build_pipeline", "fit", "fit_steps", "score", "answers_of", "structure_of", "inner_folds_of"]
    for path in (ROOT / "core" / "portable").rglob("*.py"):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                names.append(node.name)
            elif isinstance(node, ast.Assign):
                names += map(ast.unparse, node.targets)
    assert [name for name in set(names) if names.count(name) > 1] == []
