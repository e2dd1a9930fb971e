"""Naming columns by a header of several rows."""

import pandas as pd

FILLERS = ("response", "open-ended response", "answer", "antwort", "réponse", "respuesta")
"""What a survey's export writes below a question that has no parts."""


def header_labels(row: list[str]) -> list[str]:
    return ["" if cell.startswith("Unnamed: ") else " ".join(cell.split()) for cell in row]


def joined_names(header: list[list[str]]) -> list[str]:
    """Each column's labels from the top down. A label holds for the blanks to its right that have labels below."""
    index = []
    if len(header) > 2 and not header[-1][-1]:  # pandas gives the names of its index a row of their own
        *header, index = header
    columns: list[list[str]] = []
    for labels in map(list, zip(*header, strict=True)):
        for level in range(len(labels) - 1):
            if labels[level] or not columns or not any(labels[level:]) or not any(columns[-1][level + 1 :]):
                break
            labels[level] = columns[-1][level]
        columns.append(labels)
    spans = pd.Series([tuple(labels[:-1]) for labels in columns]).duplicated(keep=False)
    repeats = pd.Series([labels[-1] for labels in columns]).mask(spans).duplicated(keep=False) & ~spans
    names = []
    for at, (labels, repeated) in enumerate(zip(columns, repeats, strict=True)):
        if any(labels[:-1]) and (repeated or labels[-1].lower() in FILLERS):
            labels = labels[:-1]
        names.append("".join(index[at : at + 1]) or " ".join(dict.fromkeys(filter(None, labels))))
    return names


def under_header(rows: pd.DataFrame, depth: int) -> pd.DataFrame:
    """The rows below the first `depth`, and named by those."""
    top = rows[:depth].fillna("").map(lambda cell: str(cell).removesuffix(" 00:00:00")).to_numpy().tolist()
    names = pd.Series([name or f"Unnamed: {at}" for at, name in enumerate(joined_names([*map(header_labels, top)]))])
    copies = names.groupby(names).cumcount()
    return rows[depth:].set_axis(names.mask(copies > 0, names + "." + copies.astype(str)), axis=1)
