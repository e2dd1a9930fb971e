"""Scoring with newer tables in place of those that the pipeline carries."""

from dataclasses import dataclass, field, replace
from functools import partial

import streamlit as st

from core.export.carried import carriers, title_of
from core.export.shipped import Shipped
from core.markdown import code, prose
from core.table.source import Source
from core.table.table import digest_of
from ui.components.text import contained, warn
from ui.components.widgets import button, uploader
from ui.state.session import panel_state
from ui.state.work import need_table


@dataclass
class _Newer:
    files: dict[str, Source] = field(default_factory=dict)


def with_newer_tables(model: Shipped) -> Shipped | None:
    """None if one of them will not do."""
    names = need_table().views.get(
        ("carried", model.digest), lambda: [each.how.table for each in carriers(model.pipeline)]
    )
    if not names:
        return model
    files = panel_state(_Newer).files
    with st.expander("Newer tables, for rows that come after the training file", bool(files), type="compact"):
        st.caption("Each takes the place of the rows that the pipeline carries, here only. The model stays as it is.")
        for name in dict.fromkeys(names):
            if name in files:
                label = f"Stop using {code(files[name].name)} as {prose(title_of(name))}"
                button(label, key=f"older:{name}", on_click=files.pop, args=(name, None), icon=":material/close:")
            else:
                uploader(f"In place of {prose(title_of(name))}", f"newer:{name}", partial(files.__setitem__, name))
    if not (newer := {name: file for name, file in files.items() if name in names}):
        return model
    digest = digest_of(model.digest, *((name, file.digest) for name, file in newer.items()))
    with contained():
        renewed = need_table().views.get(digest, lambda: replace(model.with_tables(newer), digest=digest))
        warn(*renewed.notes)
        return renewed
    return None
