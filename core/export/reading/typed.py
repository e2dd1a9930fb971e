"""Reading a file that holds named columns with types."""

from core.table.cutting.cells import Origin
from core.table.source import STATISTICAL


def needs(origin: Origin) -> list[str]:
    return ["pyreadstat"] if origin.format in STATISTICAL else [] if origin.format == "json" else ["pyarrow"]


def lines(origin: Origin, source: str, rows: str) -> list[str]:
    if origin.format in STATISTICAL:
        return _statistical(origin, source, rows)
    if origin.format == "json":
        return _records(source, rows)
    reading = [f'{rows} = pd.read_{origin.format}({source}, dtype_backend="numpy_nullable")']
    if origin.format == "arrow":
        reading = [
            "import pyarrow",
            f"{rows} = pyarrow.ipc.open_stream({source}).read_pandas(integer_object_nulls=True)",
        ]
    return [
        *reading,
        "# An index with a name is a column like any other.",
        f"named = [name for name in {rows}.index.names if name is not None and name not in {rows}]",
        f"{rows} = {rows}.reset_index(named).reset_index(drop=True)",
    ]


def _records(source: str, rows: str) -> list[str]:
    opening = 'open(path, "rb")' if source == "path" else source
    return [
        "import json",
        f"with {opening} as file:",
        "    data = file.read()",
        "text = data.decode(json.detect_encoding(data)).strip()",
        'records = json.loads(text) if text[0] == "[" else map(json.loads, filter(str.strip, text.split("\\n")))',
        f"{rows} = pd.DataFrame(list(records), dtype=object)",
    ]


def _statistical(origin: Origin, source: str, rows: str) -> list[str]:
    named = [name for name, own in origin.labelled.items() if any(own.values())]
    reading = ["import pyreadstat", f"{rows}, about = pyreadstat.{STATISTICAL[origin.format]}({source})"]
    if origin.timed:
        arguments = f"{source}, usecols={list(origin.timed)!r}, disable_datetime_conversion=True"
        reading += [
            f"seconds = pyreadstat.{STATISTICAL[origin.format]}({arguments})[0]",
            f'{rows}[seconds.columns] = seconds.apply(pd.to_timedelta, unit="s")',
        ]
    labelling = [
        f"for name in about.variable_value_labels.keys() & {named!r}:",
        "    labels = {code: label for code, label in about.variable_value_labels[name].items() if label.strip()}",
        f"    {rows}[name] = {rows}[name].astype(object).replace(labels)",
    ]
    return [*reading, *(labelling if named else ())]
