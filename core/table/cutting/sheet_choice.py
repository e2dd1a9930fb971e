"""Which of a workbook's sheets holds the table."""

import re
from collections import Counter

from core.phrases import quoted
from core.table.cutting.sheets import Sheet, read_sheet
from core.table.notes import Note
from core.table.options import ReadOptions
from core.table.rules import Guess
from core.table.source import Content

MOST_COVER_ROWS = 200
_COVER_NAME = re.compile(
    r"(?i)[\W\d_]*(read[ _-]?me|notes?|cover( ?(page|sheet))?|about|info(rmation)?|intro(duction)?|instructions?"
    r"|(table of )?contents|meta ?data|legend|code ?book|(data )?dictionary|hinweise|deckblatt|inhalt|lisez[ -]?moi"
    r"|sommaire|notas|léeme|portada|toelichting|说明|說明|説明)\W*"
)


def chosen_sheet(content: Content, options: ReadOptions) -> tuple[Sheet, list[Note]]:
    """The one that is asked for, or the first with more than two rows that no rule passes over."""
    sheet, notes = read_sheet(content.data, content.packed, None if options.sheet is None else [options.sheet]), []
    for rule in (visible_sheet, cover_sheet) if options.sheet is None else ():
        if proposed := rule(sheet, content):
            taken, note = proposed[0].settled(options)
            sheet = proposed[1] if taken else sheet
            notes.append(note)
    return sheet, notes


def visible_sheet(sheet: Sheet, content: Content) -> tuple[Guess, Sheet] | None:
    if sheet.name in sheet.visible or not sheet.visible:
        return None
    other = read_sheet(content.data, content.packed, sheet.visible)
    if len(other.lines) < 2 or (_is_cover(other) and _is_cover(_past_covers(sheet.visible, content))):
        return None
    evidence = f"the sheet {quoted(sheet.name)} is hidden"
    return Guess("visible_sheet", evidence, "it was passed over", "Pass it over", "Read the hidden sheet"), other


def cover_sheet(sheet: Sheet, content: Content) -> tuple[Guess, Sheet] | None:
    later = sheet.sheets[sheet.sheets.index(sheet.name or "") + 1 :]
    later = [name for name in later if name in sheet.visible]
    if not later or not _is_cover(sheet):
        return None
    other = _past_covers(later, content)
    if _is_cover(other) or len(other.lines) < 2 or len(other.columns) < 2:
        return None
    evidence = f"the sheet {quoted(sheet.name)} holds remarks, and {quoted(other.name)} a table"
    return Guess("cover_sheet", evidence, "the remarks were passed over", "Read the table", "Read the remarks"), other


def _past_covers(names: list[str], content: Content) -> Sheet:
    """The first of these sheets that is no cover, or else the last that was tried."""
    for _ in range(5):
        sheet = read_sheet(content.data, content.packed, names)
        names = names[names.index(sheet.name or "") + 1 :]
        if not names or not _is_cover(sheet):
            break
    return sheet


def _is_cover(sheet: Sheet) -> bool:
    """A short sheet of words, which stand one to a row or under a name such as `README`."""
    if len(sheet.lines) > MOST_COVER_ROWS:
        return False
    held = [(row, cell) for cells in sheet.columns.values() for row, cell in enumerate(cells) if cell != ""]
    if sum(not isinstance(cell, str) for _, cell in held) * 5 > len(held):
        return False
    wide = sum(cells > 1 for cells in Counter(row for row, _ in held).values())
    return wide * 3 <= len(sheet.lines) or _COVER_NAME.fullmatch(sheet.name or "") is not None
