"""How the file was read: the notes, and the options that override each guess."""

from collections.abc import Callable
from typing import Any, get_args

import streamlit as st

from core.markdown import prose
from core.table.cutting.separators import SEPARATORS
from core.table.notes import Note
from core.table.options import Kind, ReadOptions
from core.table.table import Table, digest_of
from ui.components.widgets import Bound, button, pick

Change = Callable[[Callable[[ReadOptions], ReadOptions]], None]
"""Gets what makes the new options of the present ones."""

ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "big5hkscs", "cp932", "cp949", "mac-roman")
_DECIMALS = {".": "Point (1,234.5)", ",": "Comma (1.234,5)"}
_ORDERS = {"day": "Day first", "month": "Month first", "year": "Year first"}
_AUTOMATIC = "Automatic"
_MOST_NOTES = 40
_NOTES = "how-it-was-read"


def pointer(table: Table) -> str:
    """To the guesses that stand at the foot of the page."""
    guessed = any(note.fix and not note.check for note in table.notes)
    return f"Reading it took some guessing: [see how it was read](#{_NOTES})." if guessed else ""


def doubts(table: Table, change: Change) -> None:
    for note in [note for note in dict.fromkeys(table.notes) if note.check][:_MOST_NOTES]:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.warning(prose(note.text), icon=":material/help:")
            _fix(note, change)


def notes(table: Table, change: Change) -> None:
    settled = sorted((note for note in table.notes if not note.check), key=lambda note: note.fix is None)
    if settled:
        st.subheader("How it was read", anchor=_NOTES)
    listing = st.container(gap="xsmall")
    for note in dict.fromkeys(settled[:_MOST_NOTES]):
        with listing.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(prose(note.text), width="stretch")
            _fix(note, change)
    if max(len(settled), len(table.notes) - len(settled)) > _MOST_NOTES:
        with st.expander(f"All {len(table.notes):,} notes"):
            st.dataframe({"Note": [note.text for note in table.notes]}, alt="Every note on the reading")


def _fix(note: Note, change: Change) -> None:
    if fix := note.fix:
        button(fix.label, key=f"fix:{digest_of(note)}", on_click=change, args=(fix.applied_to,))


def file_options(options: ReadOptions, change: Change, sheets: tuple[str, ...], is_text: bool, key: str) -> None:
    def of(field: str) -> Bound:
        return Bound(f"{key}:{field}", getattr(options, field), lambda new: change(lambda old: old.but(**{field: new})))

    def choose(label: str, field: str, labels: dict[str, str], **more: Any) -> None:
        _choose(label, of(field), labels, **more)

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
    why = "The line that holds the column names, counted from 1; 0 if there is none."
    of("header_row").optional_number("Header line", 0, none=_AUTOMATIC, whole=True, help=why)
    own_wins = "A column's own setting, on the Columns tab, goes before this."
    choose("Decimal mark", "decimal", _DECIMALS, help=own_wins)
    choose("Date order", "date_order", _ORDERS, help=own_wins)
    _markers("More markers of a missing value", of("missing"))
    if is_text:
        of("skip_long_rows").toggle("Skip over-long rows")
    button(
        "Back to automatic",
        key=f"{key}:reset",
        disabled=options == ReadOptions(),
        on_click=change,
        args=(lambda _: ReadOptions(),),
    )


def column_options(table: Table, options: ReadOptions, change: Change, key: str = "") -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = pick("Correct a column", table.names(), f"{key}corrected column")
        own, spelling = options.of(name), table.spellings[name]

        def of(field: str, value: Any, unset: Any = None) -> Bound:
            return Bound(
                f"{key}column:{name}:{field}",
                value,
                lambda new: change(lambda old: old.with_column(name, **{field: new or unset})),
            )

        of("kind", spelling.kind).selectbox("Kind", get_args(Kind))
        if spelling.kind == "numeric":
            _choose("Decimal mark", of("decimal", own.decimal), _DECIMALS)
        elif spelling.kind == "datetime":
            _choose("Date order", of("date_order", own.date_order), _ORDERS)
        if own.missing:
            _markers("Its own markers", of("missing", own.missing))
        placeholder = "Blanks only" if own.missing == () else "Such as -999"
        _markers("Missing markers", of("also_missing", own.also_missing, ()), placeholder)


def _choose(label: str, bound: Bound, labels: dict[str, str], **more: Any) -> None:
    value = bound.value or ""
    Bound(bound.key, value, lambda new: bound.on_change(new or None)).selectbox(
        label,
        list(dict.fromkeys(["", *labels, value])),
        format_func=lambda each: labels.get(each, each) or _AUTOMATIC,
        **more,
    )


def _markers(label: str, bound: Bound, placeholder: str = "Such as -999") -> None:
    Bound(bound.key, list(bound.value), lambda markers: bound.on_change(tuple(markers))).multiselect(
        label,
        ["NA", "N/A", "null", "None", "?", "-", "-999"],
        accept_new_options=True,
        placeholder=placeholder,
        help="Pick or type what stands for a gap. A blank always does.",
    )
