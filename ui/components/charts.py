"""Showing charts and tables, each with its downloads."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.figures.style import Chart
from core.figures.tables import MOST_COLUMNS, displayable
from ui.components.text import prose

_TOOLS = ["toImage", "zoom2d", "pan2d", "resetScale2d"]


def show(
    chart: Chart, name: str, *, brief: bool = False, selectable: bool = False, key: str = "", about: str = ""
) -> Any:
    """The picture, then its sentence. If it is `selectable`, returns the selection: its points, box and lasso.

    Another `key` clears the selection. `about` is a line that a pin keeps, such as which rows are shown.
    """
    config = {
        "displaylogo": False,
        "modeBarButtons": [[*_TOOLS, *["lasso2d", "select2d"] * selectable]],
        "displayModeBar": "hover" if brief else True,
        "toImageButtonOptions": {"format": "png", "filename": name, "scale": 2},
    }
    height = chart.figure.layout.height
    draw: Any = partial(st.plotly_chart, on_select="rerun") if selectable else st.plotly_chart
    event = draw(chart.figure, key=f"chart:{name}{key}", config=config, alt=chart.sentence, height=height)
    if not brief:
        with st.container(horizontal=True, vertical_alignment="top", wrap=False):
            st.markdown(prose(chart.sentence), width="stretch")
            if not chart.numbers.empty:
                download(chart.numbers, name)
    return event.selection if selectable else None


def pair(left: Chart, left_name: str, right: Chart, right_name: str) -> None:
    for column, chart, name in zip(st.columns(2, gap="medium"), (left, right), (left_name, right_name), strict=True):
        with column:
            show(chart, name)


def download(frame: pd.DataFrame, name: str, label: str = "CSV") -> None:
    from core.export.output.files import to_csv

    st.download_button(
        label,
        lambda: to_csv(frame),
        f"{name}.csv",
        "text/csv",
        key=f"csv:{name}",
        help="Download these numbers",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def table(frame: pd.DataFrame, alt: str, *, index: bool = False, exact: bool = False, **more: Any) -> None:
    """Numbers show four significant digits unless `exact`."""
    frame = displayable(frame.iloc[:, :MOST_COLUMNS])
    rounded = st.column_config.NumberColumn(format="%.4g")
    small = [name for name, column in frame.items() if column.dtype.kind == "f" and not column.abs().max() >= 1e4]
    config = ({} if exact else dict.fromkeys(small, rounded)) | more.pop("column_config", {})
    st.dataframe(frame, hide_index=not index, alt=alt, column_config=config, placeholder="–", **more)
