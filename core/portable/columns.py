"""A transformer for some of the columns."""

from sklearn.compose import ColumnTransformer


def on(columns: object, part: object) -> ColumnTransformer:
    """The transformer on these columns, with the others passed through."""
    both = ColumnTransformer([("chosen", part, columns)], remainder="passthrough", verbose_feature_names_out=False)
    return both.set_output(transform="pandas")
