"""A bundle's record of its own files, by which a damaged, foreign or edited one is known."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from core.errors import FoldwiseError
from core.phrases import quoted

MANIFEST, PICKLE, INTERVALS = "foldwise-manifest.json", "pipeline.pkl", "intervals.json"
FILES = (
    PICKLE,
    "recipe.json",
    "requirements.txt",
    "metrics.json",
    "columns.json",
    INTERVALS,
    "README.md",
    "train.py",
    "report.html",
)
CLEANED = ("cleaned.csv", "cleaned.parquet")
TABLES = ("transformed.csv", "transformed.parquet", "out-of-fold.csv", "out-of-fold.parquet", *CLEANED)
"""Written on request."""


class Manifest(BaseModel):
    version: Literal[1] = 1
    sha256: dict[str, str]

    @classmethod
    def of(cls, files: Mapping[str, bytes]) -> Self:
        return cls(sha256={name: _hash(name, data) for name, data in files.items()})

    @classmethod
    def in_folder(cls, folder: Path) -> Self | None:
        """None if there is none, as in the first bundles."""
        try:
            return cls.model_validate_json((folder / MANIFEST).read_bytes())
        except FileNotFoundError:
            return None
        except ValidationError as error:
            raise FoldwiseError(
                f"{quoted(folder / MANIFEST, most=200)} is damaged, or from a later Foldwise. "
                "Restore it, or delete it and fit again."
            ) from error

    def to_bytes(self) -> bytes:
        return f"{self.model_dump_json(indent=2)}\n".encode()

    def matches(self, name: str, data: bytes) -> bool:
        return self.sha256.get(name) == _hash(name, data)


def _hash(name: str, data: bytes) -> str:
    """Text counts as the same with either line ending, since git converts them on Windows."""
    return hashlib.sha256(data if name.endswith((".pkl", ".parquet")) else data.replace(b"\r\n", b"\n")).hexdigest()
