"""`foldwise kept`: everything in the data folder, whichever browser opened it."""

from datetime import datetime
from pathlib import Path

from core.errors import FoldwiseError
from core.phrases import counted, quoted
from core.storage.store import Entry, Store


def kept(delete: list[str] | None, save: str | None, out: Path | None) -> None:
    if (save is None) != (out is None):
        raise FoldwiseError("--save and --out go together. See `foldwise kept --help`.")
    store = Store.configured()
    entries = store.entries()
    if save is not None and out is not None:
        _save(_found(entries, save), out)
    elif delete:
        chosen = entries if delete == ["all"] else [_found(entries, each) for each in dict.fromkeys(delete)]
        for entry in chosen:
            entry.slot.delete()
        print(f"Deleted {counted(len(chosen), 'workspace')} from {store.folder}")
    else:
        _list(entries)
        print(f"{counted(len(entries), 'workspace')} in {store.folder}")


def _list(entries: list[Entry]) -> None:
    if entries:
        print(f"{'ID':8}  {'Last used':16}  {'Size':>11}  Table")
    for entry in entries:
        about = "".join(each if each.isprintable() else "?" for each in f"{entry.name} ({entry.about})")
        used = datetime.fromtimestamp(entry.used)
        print(f"{entry.slot.id}  {used:%Y-%m-%d %H:%M}  {entry.size / 1e6:8,.2f} MB  {about}")


def _found(entries: list[Entry], given: str) -> Entry:
    for entry in entries:
        if entry.slot.id == given:
            return entry
    raise FoldwiseError(f"No workspace has the ID {quoted(given)}. `foldwise kept` lists them.")


def _save(entry: Entry, out: Path) -> None:
    from core.partials import write_atomically
    from core.storage.kept_pins import KeptPins
    from core.storage.project import project_bytes, reopened

    if out.exists() or out.is_symlink():
        raise FoldwiseError(f"{quoted(out, 200)} exists already. Choose another name.")
    if (state := entry.slot.state()) is None:
        raise FoldwiseError(f"The workspace {entry.slot.id} has no recipe, as its first saving was cut short.")
    workspace = reopened(state, entry.slot.source(state), entry.slot.files(state))
    write_atomically(out, project_bytes(workspace, KeptPins().merged(entry.slot, ())))
    print(f"Wrote the project {out}. Upload it like a table.")
