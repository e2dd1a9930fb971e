"""Target encoding of weighted rows."""

from typing import Any, Self

import numpy as np
import pandas as pd

from core.portable.target_codes import CrossFitted


def level_means(levels: np.ndarray, count: int, aim: np.ndarray, weights: np.ndarray, smooth: Any) -> np.ndarray:
    """As scikit-learn's TargetEncoder shrinks them towards the overall mean, with sums of weights for counts."""
    prior, sizes = np.average(aim, weights=weights), np.bincount(levels, weights, count)
    with np.errstate(all="ignore"):  # a level without rows gets the prior
        means = np.bincount(levels, weights * aim, count) / sizes
        if smooth == "auto":
            within = np.bincount(levels, weights * (aim - means[levels]) ** 2, count) / sizes
            smooth = within / np.average((aim - prior) ** 2, weights=weights)
        shrunk = (sizes * means + smooth * prior) / (sizes + smooth)
    return np.where(np.isnan(shrunk), prior, shrunk)


class WeightedCrossFitted(CrossFitted):
    def needed(self, X: pd.DataFrame, y: Any) -> bool:
        return True

    def fit(self, X: pd.DataFrame, y: Any = None, sample_weight: Any = None) -> Self:
        self.fit_transform(X, y, sample_weight)
        return self

    def fit_transform(self, X: pd.DataFrame, y: Any = None, sample_weight: Any = None) -> pd.DataFrame:
        """Each row's code comes from the other folds. Under a time role the earliest rows get the prior."""
        encoder, cv = super().fit(X, y).fitted_, self.estimator.cv
        folds = (self.folds and self.folds(y, cv.n_splits, cv.random_state)) or list(encoder.cv.split(X, y))
        weights, aims = np.ones(len(X)) if sample_weight is None else sample_weight, [np.asarray(y)]
        if (classes := encoder.classes_) is not None:
            aims = [np.asarray(y) == each for each in (classes if len(classes) > 2 else classes[-1:])]
        priors = np.average(aims, axis=1, weights=weights)
        encoder.target_mean_, encoder.encodings_ = priors if len(aims) > 1 else priors[0], []
        codes = np.tile(priors, (len(X), X.shape[1]))
        for name, known in zip(X, encoder.categories_, strict=True):
            levels = pd.Index(known, dtype=object).get_indexer(X[name].astype(object))
            for aim in aims:
                for fit, check in folds:
                    means = level_means(levels[fit], len(known), aim[fit], weights[fit], encoder.smooth)
                    codes[check, len(encoder.encodings_)] = means[levels[check]]
                encoder.encodings_.append(level_means(levels, len(known), aim, weights, encoder.smooth))
        return pd.DataFrame(codes, X.index, encoder.get_feature_names_out())
