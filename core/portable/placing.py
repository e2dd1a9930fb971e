"""UMAP's places for rows, as a frame."""

from dataclasses import dataclass
from functools import partial, reduce
from itertools import repeat
from operator import attrgetter, call, itemgetter
from typing import Any

import pandas as pd

from core.portable.chaining import chained
from core.portable.giving import giving
from core.portable.learner import Learner


@dataclass(repr=False, eq=False)
class UMAPPlacer(Learner):
    n_components: int = 2
    n_neighbors: int = 15
    min_dist: float = 0.1
    random_state: int = 0

    def learn(self, X: pd.DataFrame, y: Any) -> Any:
        from umap import UMAP

        settings = self.get_params() | {"n_neighbors": max(min(self.n_neighbors, len(X) - 1), 2)}
        umap = UMAP(**settings, n_jobs=1, compatibility_layout=True).fit(X)
        self.embedding_ = umap.embedding_
        # UMAP cannot be told to return a DataFrame, so its output is put together with the rows' index.
        framing = repeat, partial(map, call, (umap.transform, attrgetter("index"))), partial(reduce, pd.DataFrame)
        return giving([f"umap{axis}" for axis in range(self.n_components)], chained(itemgetter(list(X)), *framing))
