"""Showing charts and tables, each with its downloads."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.errors import FoldwiseError
from core.figures.style import Chart
from core.figures.tables import MOST_COLUMNS, displayable
from core.figures.titles import Overlaid, title_layout
from core.markdown import prose
from core.phrases import figure, shortened
from core.storage.pins import MOST_NOTE, MOST_TITLE, added, new_pin
from ui.components import pictures
from ui.components.pictures import Lines, in_one
from ui.components.widgets import Bound, button, kept
from ui.state.pins import change_pins
from ui.state.session import session
from ui.state.work import need_table

_MOST_STYLED = 20_000
_TOOLS = ["zoom2d", "pan2d", "resetScale2d"]


def show(
    chart: Chart, name: str, *, brief: bool = False, selectable: bool = False, key: str = "", about: str = ""
) -> Any:
    """The picture, then its sentence and menus. If it is `selectable`, returns the selection: points, box and lasso.

    Another `key` clears the selection. `about` is a line that a pin and an image keep, such as which rows are shown.
    """
    # The chart's own title is in the key, so an edited one does not stay on when this place shows something else.
    edited = kept(f"title:{name}:{chart.title}", shortened(chart.title, MOST_TITLE))
    title = edited.value.strip() or chart.title
    lines = [*session().messages.about_charts, about]
    with st.container(gap="xsmall"):
        selection = picture(chart, name, title, lines, brief=brief, selectable=selectable, key=key)
        with st.container(horizontal=True, horizontal_alignment="right", wrap=False):
            if not brief:
                st.markdown(prose(chart.sentence), width="stretch")
            if chart.figure.data:
                _pin_menu(chart, name, edited.key, lines)
                _save_menu(chart, name, edited)
    return selection


def picture(
    chart: Chart, name: str, title: str, about: Lines, *, brief: bool = False, selectable: bool = False, key: str = ""
) -> Any:
    config = {
        "displaylogo": False,
        "modeBarButtons": [[*_TOOLS, *["lasso2d", "select2d"] * selectable]],
        "displayModeBar": "hover" if brief else True,
    }
    # To Streamlit, another title makes another chart, with nothing selected. So there the browser puts it in.
    layout = title_layout(chart.figure, chart.title if selectable else title, 40 if brief else 80)
    if selectable and not chart.figure.layout.dragmode:  # Streamlit sets these too, but fitting a title undoes that
        layout |= {"dragmode": "zoom", "clickmode": "event+select"}
    draw: Any = partial(st.plotly_chart, on_select="rerun") if selectable else st.plotly_chart
    with pictures.frame(name, title, about):
        figure = Overlaid(chart.figure, layout)
        event = draw(figure, key=f"chart:{name}{key}", config=config, alt=chart.sentence, height=layout["height"])
    return event.selection if selectable else None


def _save_menu(chart: Chart, name: str, title: Bound) -> None:
    with st.popover("Save", type="tertiary", size="small", key=f"save:{name}"), pictures.saving(name):
        title.text("Title", max_chars=MOST_TITLE, placeholder=chart.title, width=380)
        with st.container(horizontal=True, vertical_alignment="center"):
            pictures.buttons(name)
            if not chart.numbers.empty:
                download(chart.numbers, name)


def _pin_menu(chart: Chart, name: str, title_key: str, about: Lines) -> None:
    note, recipe, choices = kept(f"note:{title_key}", ""), need_table().recipe, session().inputs.choices
    times = f"pinned:{name}"

    def pin() -> None:
        title = str(choices.get(title_key, "")).strip() or chart.title
        words = {"title": title, "sentence": chart.sentence, "note": str(choices.get(note.key, ""))}
        try:
            change_pins(added, new_pin(chart.figure.to_json(), recipe, about=in_one(about), **words))
        except FoldwiseError as error:
            st.toast(prose(str(error)), icon=":material/error:", duration="long")
            return
        choices.update({note.key: "", times: kept(times, 0).value + 1})
        st.toast("Pinned. It is on the Report page, under Deliver.", icon=":material/keep:")

    # Under a new key, the menu is closed again.
    with st.popover("Pin", type="tertiary", size="small", key=f"{times}:{choices.get(times, 0)}"):
        note.paragraph("Note", max_chars=MOST_NOTE, placeholder="What should the reader see in it?", width=380)
        button("Pin to the report", key=f"pin:{name}", type="primary", icon=":material/keep:", on_click=pin)


@contextmanager
def saying(about: str) -> Iterator[None]:
    """The pins and images of the charts drawn inside keep this line."""
    said = session().messages.about_charts
    said.append(about)
    try:
        yield
    finally:
        said[:] = [each for each in said if each != about]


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


def table(
    frame: pd.DataFrame,
    alt: str,
    *,
    index: bool = False,
    exact: bool = False,
    written: Mapping[str, Callable[[float], str]] | None = None,
    **more: Any,
) -> None:
    """Unless `exact`, numbers show four significant digits, large ones in full, or as they are `written`."""
    frame = displayable(frame.iloc[:, :MOST_COLUMNS])
    numbers = {name: column for name, column in frame.items() if column.dtype.kind == "f" and not exact}
    large = {name: figure for name, column in numbers.items() if column.abs().max() >= 1e4}
    formats = {name: how for name, how in (large | dict(written or {})).items() if name in frame}
    formats = formats if frame.size <= _MOST_STYLED and frame.index.is_unique else {}
    rounded = st.column_config.NumberColumn(format="%.4g")
    config = {name: rounded for name in numbers if name not in {*large, *formats}} | more.pop("column_config", {})
    st.dataframe(
        frame.style.format(formats, list(formats), na_rep="–") if formats else frame,
        hide_index=not index,
        alt=alt,
        column_config=config,
        placeholder="–",
        **more,
    )
