"""Steps as imbalanced-learn's pipeline takes them."""

from typing import Any

from sklearn.pipeline import Pipeline


def flattened(steps: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """With no pipeline as a step, unless it is the model."""
    flat = []
    for name, step in steps:
        if isinstance(step, Pipeline) and name != "model":
            flat += flattened([(f"{name}-{inner}", each) for inner, each in step.steps])
        else:
            flat.append((name, step))
    return flat
