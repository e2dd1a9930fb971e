"""The work that this browser has opened: listing it, going on with it, and deleting it."""

from contextlib import suppress
from functools import partial

import streamlit as st

from core.errors import FoldwiseError
from core.markdown import code, prose
from core.phrases import counted, figure, listed, quoted, shortened
from core.storage.store import Entry, Store
from ui.components.text import say
from ui.components.widgets import button, menu
from ui.state.keeping import resume
from ui.state.session import session

_FIRST_FEW = 4


def _mine() -> dict[str, Entry]:
    with suppress(FoldwiseError):  # the top of the page says what is wrong with the setting
        return Store.configured().opened_by(session().browser)
    return {}


def _is_anothers(token: str) -> bool:
    """Such as a colleague's, whose address this browser has followed."""
    return Store.configured().started_elsewhere(token, session().browser)


def listing() -> None:
    """All but the work that is open."""
    now = session()
    mine = _mine()
    others = [(token, entry) for token, entry in mine.items() if not (now.work.kept and now.work.kept.token == token)]
    if not others:
        return
    st.markdown("Or go on with your kept work:")
    with st.container(border=True, gap="xsmall"):
        for token, entry in others[:_FIRST_FEW]:
            _row(token, entry)
        if older := others[_FIRST_FEW:]:
            with st.expander(f"{len(older):,} older"):
                for token, entry in older:
                    _row(token, entry)
    if now.work.workspace is None:
        with st.container(horizontal=True, vertical_alignment="center"):
            days = figure(Store.configured().days)
            st.caption(f"This list is for this browser alone. Each is kept for {days} days after its last use.")
            with st.popover("Delete my data", icon=":material/delete:", type="tertiary"):
                _deleting_all(mine)


def _row(token: str, entry: Entry) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"kept-{entry.slot.id}"):
        about = prose(f"{entry.about}. Last used {entry.last_use}.")
        with st.container(gap=None):
            st.markdown(code(shortened(entry.name, 60)))
            st.caption(about)
        button("Open", key=f"resume:{entry.slot.id}", on_click=resume, args=(token,))
        if _is_anothers(token):
            unlist = partial(Store.configured().unlist, token, session().browser)
            button("Remove from the list", key=f"unlist:{entry.slot.id}", on_click=unlist, type="tertiary")
        else:
            menu("Delete", {"Delete for good": partial(_delete, entry)}, f"delete:{entry.slot.id}", type="tertiary")


def own_data() -> None:
    """Says how long the open work is kept, and offers to delete it."""
    kept = session().work.kept
    if kept:
        st.caption(
            f"This table, its recipe, pins and results are kept on the server for {figure(kept.store.days)} days "
            "after their last use. This page's address brings them back, to whoever has it."
        )
    else:
        st.caption("This work is not kept on the server, so a refresh starts over. Save a project to go on later.")
    mine = _mine()
    with st.popover("Delete my data", icon=":material/delete:", type="tertiary"):
        if kept and _is_anothers(kept.token):
            st.markdown("Another browser started the open work, and would lose it too.")
        if len(mine) > 1 and kept and (entry := Entry.of(kept.slot)):
            say(f"This deletes the open table, {quoted(entry.name)}, with its recipe and results.")
            button("Delete this one for good", on_click=_delete, args=(entry,))
        _deleting_all(mine)


def _deleting_all(listed_here: dict[str, Entry]) -> None:
    """Only what it names: another tab may have opened more by the time of the click."""
    opened = (kept := session().work.kept) and kept.token
    staying = {token: entry for token, entry in listed_here.items() if token != opened and _is_anothers(token)}
    going = {token: entry for token, entry in listed_here.items() if token not in staying}
    if len(going) > 1:
        say(f"This deletes all {len(going):,} pieces of this browser's work, with tables and results: {_names(going)}.")
    elif going or not staying:
        st.markdown("This deletes the table, its recipe and its results.")
    if going and (copies := len(Store.configured().with_copies(going)) - len(going)):
        st.markdown(f"It also deletes {counted(copies, 'copy', 'copies')} that other browsers made.")
    if staying:
        say(f"Work that another browser started only leaves this browser's list: {_names(staying)}.")
    label = f"Delete all {len(going):,} for good" if len(going) > 1 else "Delete for good"
    button(label, key="delete all", on_click=_delete_all, args=(list(going), list(staying)))


def _names(entries: dict[str, Entry]) -> str:
    return listed(dict.fromkeys(entry.name for entry in entries.values()))


def _delete_all(going: list[str], staying: list[str]) -> None:
    now = session()
    held = [work.kept.token for work in (now.work, now.previous) if work and work.kept]
    try:
        if tokens := [token for token in (*going, *held) if token not in staying]:
            Store.configured().delete_all(tokens)
    except FoldwiseError as error:
        now.messages.say(str(error))
        return
    for token in staying:
        Store.configured().unlist(token, now.browser)
    said = ["Your data have been deleted from the server."]
    if staying:
        said.append("Work that another browser started is still kept.")
    if _mine():
        said.append("What another tab has opened meanwhile is listed below.")
    now.start_over()
    now.messages.say(" ".join(said))


def _delete(entry: Entry) -> None:
    now = session()
    try:
        entry.slot.delete()
    except FoldwiseError as error:
        now.messages.say(str(error))
        return
    if now.work.kept and now.work.kept.slot == entry.slot:
        now.start_over()
    copies = sum(other.data_hash == entry.data_hash for other in _mine().values()) if entry.data_hash else 0
    still = f" The same table is still kept in {counted(copies, 'other piece')} of work." if copies else ""
    now.messages.say(f"The work on {quoted(entry.name)} has been deleted.{still}")
