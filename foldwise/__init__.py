"""The `foldwise` command. Importing this package also makes `core` importable."""

import sys
from pathlib import Path

_HERE = Path(__file__).resolve().parent

# In the wheel, app.py, pages, ui and core lie inside this package; in a checkout, beside it.
APP_ROOT = _HERE if (_HERE / "app.py").exists() else _HERE.parent

if str(APP_ROOT) not in sys.path:
    sys.path.insert(0, str(APP_ROOT))
