"""Models that work from the distances between rows."""

from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import SVC, SVR

from core.models._base import CLASS_WEIGHT, C, ModelEntry
from core.models.precision import FOR_DISTANCES
from core.models.sizes import check_neighbours
from core.recipe.params import SEED, Choice, Flag, Number

ENTRIES = [
    ModelEntry(
        kind="knn",
        label="k-nearest neighbours",
        help="Predicts from the most similar training rows. It needs scaled columns, and not too many.",
        estimators={"classification": KNeighborsClassifier, "regression": KNeighborsRegressor},
        params=(
            Number("n_neighbors", "Neighbours", 5, 1, whole=True, sweep=(1, 3, 5, 9, 15, 25, 45)),
            Choice("weights", "Votes", "uniform", {"uniform": "Equal", "distance": "By closeness"}),
            Number("p", "Minkowski power", 2, 1, 10, whole=True, help="1 is Manhattan, 2 Euclidean.", advanced=True),
        ),
        takes_weights=False,
        check_size=check_neighbours,
        safeguard=lambda params: FOR_DISTANCES,
        needs_scaling=True,
        growth=1.8,
        searched=("n_neighbors", "weights"),
        restrained={"n_neighbors": 25, "weights": "uniform"},
    ),
    ModelEntry(
        kind="svm",
        label="Support vector machine",
        help="Strong on small, scaled tables, and slow past some 20,000 rows. It gives no probabilities.",
        estimators={"classification": SVC, "regression": SVR},
        safeguard=lambda params: FOR_DISTANCES,
        for_numbers=("scale_target",),
        probabilities=False,
        needs_scaling=True,
        growth=2.1,
        searched=("kernel", "C", "gamma"),
        restrained={"C": 0.3, "gamma": "scale"},
        params=(
            Choice(
                "kernel",
                "Kernel",
                "rbf",
                {"rbf": "RBF", "linear": "Linear", "poly": "Polynomial", "sigmoid": "Sigmoid"},
                sweep=("rbf", "linear"),
            ),
            C,
            Number(
                "gamma",
                "Gamma",
                "scale",
                1e-10,
                1e10,
                log=True,
                words={"scale": "from the data", "auto": "1 / columns"},
                help="Larger makes each row's influence more local.",
                when={"kernel": ("rbf", "poly", "sigmoid")},
                sweep=(0.0001, 0.001, 0.01, 0.1, 1, 10),
            ),
            Number("degree", "Degree", 3, 1, 10, whole=True, when={"kernel": ("poly",)}, sweep=(1, 2, 3, 4, 5)),
            Number("epsilon", "Error that costs nothing", 0.1, 0, advanced=True),
            Flag(
                "scale_target",
                "Scale the target",
                True,
                help="C and the error that costs nothing are then in standard deviations of the target.",
                advanced=True,
            ),
            CLASS_WEIGHT,
            SEED,
        ),
    ),
]
