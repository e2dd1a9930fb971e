"""`foldwise fit` and the advisor on the coupon table, against plain scikit-learn and against loading it."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.coupons import ROWS, recipe
from benchmarks.timing import at_most, side_by_side
from core.advice.advisor import advise
from core.examples.coupons import coupons_csv
from core.pipeline.dataset import dataset_of
from core.table.read import read_table
from core.table.source import Source

_PLAIN = """
import pickle, sys
import numpy as np, pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_validate, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder

rows = pd.read_csv(sys.argv[1], dtype={"Date": str, "Date_received": str, "Discount_rate": str})
days = pd.to_datetime(rows["Date"], format="%Y%m%d") - pd.to_datetime(rows["Date_received"], format="%Y%m%d")
X, y = rows[["Merchant_id", "Discount_rate", "Distance"]], days.dt.days.between(0, 15)
folds = dict(shuffle=True, random_state=0)
model = make_pipeline(
    make_column_transformer(
        (make_pipeline(TargetEncoder(cv=StratifiedKFold(5, **folds)), StandardScaler()), ["Merchant_id"]),
        (make_pipeline(SimpleImputer(), StandardScaler()), ["Distance"]),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["Discount_rate"]),
    ),
    LogisticRegression(max_iter=1000),
)
train, test = train_test_split(np.arange(len(y)), test_size=0.2, random_state=0, stratify=y)
splits = [(train[a], train[b]) for a, b in StratifiedKFold(5, **folds).split(train, y[train])] + [(train, test)]
found = cross_validate(model, X, y, cv=splits, scoring=["accuracy", "roc_auc"], n_jobs=-1)
print(found["test_roc_auc"][:5].mean())
pickle.dump(model.fit(X, y), open(sys.argv[2], "wb"))
"""


def main() -> None:
    data = coupons_csv(ROWS)
    source, made = Source("coupons.csv", data), recipe()
    dataset = dataset_of(read_table(source), made)
    times = side_by_side(lambda: advise(dataset, made), lambda: read_table(Source("coupons.csv", data)))
    at_most("The advisor's cheap checks, against loading the table", times, 3)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "coupons.csv").write_bytes(data)
        (folder / "recipe.json").write_text(made.to_json())
        ours = ["-m", "foldwise", "fit", f"{name}/coupons.csv", "--recipe", f"{name}/recipe.json", "--out", name]
        theirs = ["-c", _PLAIN, f"{name}/coupons.csv", f"{name}/plain.pkl"]
        times = side_by_side(lambda: _python([*ours, "--no-verify"]), lambda: _python(theirs))
        checked = side_by_side(lambda: _python(ours), lambda: None, rounds=2)[0]
    at_most("foldwise fit without its check of the pickle, against a plain scikit-learn script", times, 1.1)
    print(f"That check adds {checked - times[0]:.1f} s: {checked / times[1]:.2f}× in all")


def _python(arguments: list[str]) -> None:
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    main()
