"""Reading a file that holds named columns with types."""

from core.table.cutting.cells import Origin


def needs(origin: Origin) -> list[str]:
    return ["pyarrow"]


def lines(origin: Origin, source: str, rows: str) -> list[str]:
    return [
        f'{rows} = pd.read_parquet({source}, dtype_backend="numpy_nullable")',
        "# An index with a name is a column like any other.",
        f"named = [name for name in {rows}.index.names if name is not None and name not in {rows}]",
        f"{rows} = {rows}.reset_index(named).reset_index(drop=True)",
    ]
