"""How the file was read: the notes, and the options that override each guess."""

from collections.abc import Callable
from typing import Any, get_args

import streamlit as st

from core.table.dialect import SEPARATORS
from core.table.notes import Note
from core.table.options import Kind, ReadOptions
from core.table.table import Table
from ui.text import prose
from ui.widgets import bound, button, pick

Change = Callable[[ReadOptions], None]

ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "big5hkscs", "cp932", "cp949", "mac-roman")
_DECIMALS = {".": "Point (1,234.5)", ",": "Comma (1.234,5)"}
_ORDERS = {"day": "Day first", "month": "Month first", "year": "Year first"}
_AUTOMATIC = "Automatic"
_MOST_NOTES = 40


def doubts(table: Table, options: ReadOptions, change: Change) -> None:
    for i, note in enumerate([note for note in table.notes if note.check][:_MOST_NOTES]):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.warning(prose(note.text), icon=":material/help:")
            _fix(note, options, change, f"doubt:{i}")


def notes(table: Table, options: ReadOptions, change: Change) -> None:
    settled = [note for note in table.notes if not note.check]
    for i, note in enumerate(settled[:_MOST_NOTES]):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.caption(f":material/info: {prose(note.text)}")
            _fix(note, options, change, f"note:{i}", type="tertiary")
    if max(len(settled), len(table.notes) - len(settled)) > _MOST_NOTES:
        with st.expander(f"All {len(table.notes):,} notes"):
            st.dataframe({"Note": [note.text for note in table.notes]}, alt="Every note on the reading")


def _fix(note: Note, options: ReadOptions, change: Change, key: str, **more: Any) -> None:
    if fix := note.fix:
        button(fix.label, key=key, on_click=lambda: change(fix.applied_to(options)), **more)


def file_options(options: ReadOptions, change: Change, sheets: tuple[str, ...], is_text: bool, key: str) -> None:
    def choose(label: str, field: str, labels: dict[str, str], **more: Any) -> None:
        _choose(
            label,
            f"{key}:{field}",
            getattr(options, field),
            labels,
            lambda v: change(options.but(**{field: v})),
            **more,
        )

    if sheets:
        choose("Sheet", "sheet", {name: name for name in sheets})
    if is_text:
        choose(
            "Encoding",
            "encoding",
            {name: name for name in ENCODINGS},
            accept_new_options=True,
            help="Pick one, or type the name of any other.",
        )
        choose(
            "Separator", "separator", {mark: name.capitalize() for mark, name in SEPARATORS.items()} | {":": "Colon"}
        )
    st.number_input(
        "Header line",
        0,
        value=None,
        placeholder=_AUTOMATIC,
        help="The line that holds the column names, counted from 1; 0 if there is none.",
        **bound(f"{key}:header", options.header_row, lambda line: change(options.but(header_row=line))),
    )
    own_wins = "A column's own setting, on the Columns tab, goes before this."
    choose("Decimal mark", "decimal", _DECIMALS, help=own_wins)
    choose("Date order", "date_order", _ORDERS, help=own_wins)
    _markers(
        "More markers of a missing value", f"{key}:missing", options.missing, lambda m: change(options.but(missing=m))
    )
    if is_text:
        state = bound(f"{key}:long", options.skip_long_rows, lambda on: change(options.but(skip_long_rows=on)))
        st.toggle("Skip over-long rows", **state)
    button(
        "Back to automatic",
        key=f"{key}:reset",
        disabled=options == ReadOptions(),
        on_click=change,
        args=(ReadOptions(),),
    )


def column_options(table: Table, options: ReadOptions, change: Change) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = pick("Correct a column", table.names(), "corrected column")
        own, spelling = options.of(name), table.spellings[name]

        def changing(field: str) -> Callable[[Any], object]:
            return lambda value: change(options.with_column(name, **{field: value}))

        st.selectbox("Kind", get_args(Kind), **bound("column:kind", spelling.kind, changing("kind")))
        if spelling.kind == "numeric":
            _choose("Decimal mark", "column:decimal", own.decimal, _DECIMALS, changing("decimal"))
        elif spelling.kind == "datetime":
            _choose("Date order", "column:order", own.date_order, _ORDERS, changing("date_order"))
        _markers(
            "Missing markers",
            "column:missing",
            own.missing or (),
            lambda markers: changing("missing")(markers or None),
            placeholder="The usual" if own.missing is None else "Blanks only",
        )


def _choose(
    label: str, key: str, value: str | None, labels: dict[str, str], on_change: Callable[[Any], object], **more: Any
) -> None:
    values = list(dict.fromkeys(["", *labels, value or ""]))
    state = bound(key, value or "", lambda new: on_change(new or None))
    st.selectbox(label, values, format_func=lambda each: labels.get(each, each) or _AUTOMATIC, **state, **more)


def _markers(
    label: str, key: str, value: tuple[str, ...], on_change: Callable[[Any], object], placeholder: str = "Such as -999"
) -> None:
    st.multiselect(
        label,
        list(dict.fromkeys([*value, "NA", "N/A", "null", "None", "?", "-", "-999"])),
        accept_new_options=True,
        select_all=False,
        placeholder=placeholder,
        help="Pick or type what stands for a gap. A blank always does.",
        **bound(key, list(value), lambda markers: on_change(tuple(markers))),
    )
