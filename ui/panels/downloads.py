"""Downloading rows of a table, with their labels and gaps. A file is made only on the click."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from core.errors import TooLarge
from core.export.output.excel import check_excel, excel_file, overlong_columns
from core.export.output.extract import Extract, check_size, csv_file, csv_style, parquet_file, row_bytes
from core.phrases import counted, quoted
from core.table.cutting.separators import SEPARATORS
from core.table.table import Table
from ui.components.jobs import computed
from ui.components.text import contained, remark
from ui.state.work import view

_QUICK_CELLS = 300_000
"""A larger workbook is written by a worker, with a progress bar and Cancel."""


def download_rows(table: Table, rows: np.ndarray | None, name: str, label: str = "Download") -> None:
    """A button that offers the rows at these positions, or all rows. `name` is the files', and unique on the page."""
    with download_menu(label, name):
        file_buttons(Extract(table, rows), name)


def download_menu(label: str, name: str) -> st.delta_generator.DeltaGenerator:
    return st.popover(label, icon=":material/download:", key=f"download:{name}")


def file_buttons(extract: Extract, name: str) -> None:
    table = extract.table

    def button(label: str, suffix: str, data: Callable[[], bytes], disabled: bool = False) -> None:
        file = f"{name}.{suffix}"
        buttons.download_button(label, data, file, key=f"download:{file}", on_click="ignore", disabled=disabled)

    with st.container(width=380), contained():
        check_size(extract.count, view(row_bytes, table))
        buttons, style = st.container(horizontal=True), view(csv_style, table)
        remark(
            f"{counted(extract.count, 'row')} of {counted(len(table.kinds), 'column')}, with their labels and gaps. "
            f"The CSV has a {SEPARATORS.get(style.separator, quoted(style.separator))} between cells, "
            f"and a decimal {'comma' if style.decimal == ',' else 'point'}."
        )
        button("CSV", "csv", partial(csv_file, extract))
        workbook = _workbook(extract, name)
        button("Excel", "xlsx", workbook or bytes, disabled=workbook is None)
        button("Parquet", "parquet", partial(parquet_file, extract))


def _workbook(extract: Extract, name: str) -> Callable[[], bytes] | None:
    """What gives the file. If nothing does yet, it says why."""
    try:
        check_excel(extract, view(overlong_columns, extract.table))
    except TooLarge as error:
        remark(str(error))
        return None
    if extract.count * len(extract.table.kinds) <= _QUICK_CELLS:
        return partial(excel_file, extract)
    why = st.empty()
    made = computed(
        f"excel:{name}",
        "Writing the Excel file",
        excel_file,
        extract,
        unasked=False,
        ask="Write the Excel file",
        outdated=False,
    )
    why.caption("The Excel file is ready." if made else "An Excel file of this size takes a while to write.")
    return partial(bytes, made) if made else None
