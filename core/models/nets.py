"""A small neural net."""

from sklearn.neural_network import MLPClassifier, MLPRegressor

from core.models._base import ModelEntry
from core.models.precision import FOR_DISTANCES
from core.recipe.params import SEED, Flag, Number, Params


def _with_two_layers(params: Params, rows: int) -> tuple[Params, str | None]:
    units = params["hidden_layer_sizes"]
    return params | {"hidden_layer_sizes": (units, units // 2)}, None


ENTRIES = [
    ModelEntry(
        kind="neural_net",
        label="Neural net",
        help="Two small layers that learn smooth curves and interactions. It needs scaled columns.",
        estimators={"classification": MLPClassifier, "regression": MLPRegressor},
        params=(
            Number(
                "alpha",
                "Penalty",
                1.0,
                1e-10,
                1e4,
                log=True,
                help="Larger gives smoother curves. The fewer the rows, the larger it should be.",
                sweep=(0.1, 0.3, 1, 3, 10),
            ),
            Number(
                "hidden_layer_sizes",
                "Units",
                64,
                2,
                1024,
                whole=True,
                help="Of the first layer. The second has half as many.",
                sweep=(16, 32, 64, 128),
            ),
            Number("learning_rate_init", "Learning rate", 0.003, 1e-6, 1, log=True, advanced=True),
            Number("max_iter", "Most passes over the rows", 300, 1, 10_000, whole=True, advanced=True),
            Flag("scale_target", "Scale the target", True, advanced=True),
            SEED,
        ),
        # It ends when the training loss levels off. Its own early stopping is blind to groups and time.
        fixed={"tol": 1e-3, "n_iter_no_change": 8},
        adapt=_with_two_layers,
        safeguard=lambda params: FOR_DISTANCES,
        for_numbers=("scale_target",),
        needs_scaling=True,
        searched=("alpha",),
        restrained={"alpha": 10},
    )
]
