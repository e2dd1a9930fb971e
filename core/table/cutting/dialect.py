"""How a text file is written: its encoding, separator and quoting."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, zip_longest

from core.errors import FoldwiseError
from core.phrases import quoted
from core.table.cutting import margins
from core.table.cutting.decoding import detect_encoding, first_lines, known_encoding, lines_of, too_long
from core.table.cutting.rows import GAPS, Row
from core.table.cutting.separators import SEPARATORS, WIDE_GAPS, sniff, split_at_spaces
from core.table.limits import MAX_LINE
from core.table.notes import Note
from core.table.options import ReadOptions
from core.table.rules import Guess

_MARKUP = re.compile(r'\s*(?:(?P<JSON>\{\s*"|\[\s*[\[{])|(?P<HTML>(?i:<!doctype|<html|<table))|(?P<XML><\?xml|<svg))')

csv.field_size_limit(MAX_LINE)


@dataclass(frozen=True)
class Dialect:
    encoding: str
    separator: str
    escape: str | None = None
    padded_quotes: bool = False
    """Whether a space stands between the separator and an opening quote."""
    skip: int = 0
    """The number of lines that speak of the file, as Excel's `sep=;` does, or were its top margin."""
    quote: str = '"'
    margins: tuple[str, ...] = ()
    """The patterns of the text around the table."""
    names: tuple[str, ...] = ()
    """The columns that ARFF declares. They count as the last line that is skipped."""

    @property
    def aligned(self) -> bool:
        return self.separator in (" ", WIDE_GAPS)

    def header_row(self, options: ReadOptions) -> int | None:
        return self.skip if self.names else options.header_row

    def rows(self, data: bytes, first_line: int = 1) -> Iterator[Row]:
        """The file's rows with their line numbers. A quote that does not pair up is an error."""
        line = max(first_line, self.skip + 1)
        offset = line - 1
        if self.names and first_line <= self.skip:
            yield Row(self.skip, list(self.names))
        lines = islice(lines_of(data, self.encoding), offset, None)
        if self.separator == WIDE_GAPS:
            yield from (Row(number, re.split(WIDE_GAPS, text.strip())) for number, text in enumerate(lines, line))
            return
        reader = csv.reader(
            (text.strip().replace("\t", " ") + "\n" for text in lines) if self.aligned else _tight(lines, self),
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=self.aligned or self.padded_quotes,
            strict=True,
        )
        try:
            for cells in reader:
                yield Row(line, cells)
                line = offset + reader.line_num + 1
        except csv.Error as error:
            if "field limit" in str(error) and self._closes_cell(lines):
                raise too_long(f"A cell in the row at line {line}") from error
            raise FoldwiseError(
                f"Line {line} has a stray quote ({self.quote}) that is not closed where its cell ends. "
                f"Remove it, or quote the whole cell and double the quote inside ({self.quote * 2})."
            ) from error

    def _closes_cell(self, rest: Iterator[str]) -> bool:
        """Whether the next quote ends a cell. A quote that is never closed also seems to start a very long one."""
        mark = self.quote
        quotes = (
            re.search(f"{mark}(.?)", text.replace(mark * 2, "").replace(f"{self.escape}{mark}", "")) for text in rest
        )
        found = next(filter(None, quotes), None)
        return found is not None and found[1] in ("", "\r", self.separator)


def find_dialect(data: bytes, options: ReadOptions) -> tuple[bytes, Dialect, list[Note]]:
    """First the text with its margins blank, which is what the dialect reads."""
    encoding, notes = (known_encoding(options.encoding), []) if options.encoding else detect_encoding(data)
    if encoding in ("ascii", "utf-8"):
        encoding = "utf-8-sig"  # the same, and it also drops a byte-order mark

    lines, taken, skip = first_lines(data, encoding), list[margins.Margin](), 0
    if margins.may_have_margins(lines):
        text, taken = _without_margins(re.sub(r"\r\n?", "\n", "".join(lines_of(data, encoding))), options, notes)
        if taken:
            data, skip = text.encode(encoding), len(text) - len(text.lstrip("\n"))
            lines = first_lines(data, encoding, skip)
    if markup := _MARKUP.match("".join(lines[:3])):
        raise FoldwiseError(f"The file holds {markup.lastgroup}, not a table. Save it as CSV, Excel or Parquet.")
    declared = re.fullmatch(r'"?sep=(.)"?[,;\t]*\r?\n?', lines[0], re.IGNORECASE) if lines else None
    if declared:
        lines, skip = lines[1:], skip + 1
    separator, escape = sniff(lines, options.separator or (declared[1] if declared else None))
    if separator in '"\r\n' or not separator.isascii():
        raise FoldwiseError(f"{quoted(separator)} cannot be the separator. Choose a comma, a semicolon or the like.")
    if not options.separator and (separator != "," or declared):
        name = SEPARATORS.get(separator, "spaces" if separator == WIDE_GAPS else quoted(separator))
        notes.append(Note(f"Columns are separated by {name}{', as the sep= line says' if declared else ''}."))

    sample, names = "".join(lines), tuple(name for margin in taken for name in margin.names)
    dialect = Dialect(encoding, separator, skip=skip, margins=tuple(each.pattern for each in taken), names=names)
    if names:
        opening = re.search(r"""(?m)(?:^|[,\t]) *(['"])""", text)
        dialect = replace(dialect, quote=opening[1] if opening else "'", escape="\\")
        return data, replace(dialect, padded_quotes=f" {dialect.quote}" in text), notes
    if guess := single_quotes(lines, separator, bool(options.wants("single_quotes"))):
        single, note = guess.settled(options)
        dialect, notes = replace(dialect, quote="'" if single else '"'), [*notes, note]
    padded = re.search(f"{re.escape(separator)} +{dialect.quote}", sample) is not None
    return data, replace(dialect, escape=escape, padded_quotes=padded), notes


def _without_margins(text: str, options: ReadOptions, notes: list[Note]) -> tuple[str, list[margins.Margin]]:
    def cutter(lines: list[str]) -> margins.Cut:
        separator = sniff(lines, options.separator)[0]
        if separator in (" ", WIDE_GAPS):
            return partial(split_at_spaces, spaces=separator), True
        return lambda line: re.sub('"[^"]*"', "-", line).split(separator), False

    comments, taken = partial(margins.comment_lines, cutter=cutter, header_row=options.header_row), []
    for rule in (margins.code_fence, margins.markdown_table, margins.arff, comments):
        if margin := rule(text):
            blanked, note = margin.guess.settled(options)
            notes.append(note)
            if blanked:
                text = margins.without(margin.pattern, text)
                taken.append(margin)
    return text, taken


def single_quotes(lines: list[str], separator: str, wanted: bool) -> Guess | None:
    """A few quoted titles, or apostrophes, leave the header and every column partly bare."""
    text, mark = "".join(line for line in lines if line.strip()), re.escape(separator)
    if "'" not in text or separator == WIDE_GAPS:
        return None
    gap = r"[ \t]+" if separator == " " else f" *{mark} *"
    wrapped = re.compile(
        rf"(?:(?<![^{mark}\r\n])|(?<={mark} ))'(?:[^'\\]|''|\\.)*+'(?= *(?:{mark}|\r|\n|\Z))", re.DOTALL
    )
    rows = [re.split(gap, line.strip(" ")) for line in wrapped.sub("\0", text).splitlines()]
    rows = [row for row in rows[: -1 if len(rows) > 4 else None] if len(row) > 1] or rows  # the last may be cut short
    cells = [cell for row in rows for cell in row]
    header = set(rows[0]) - {""} == {"\0"}
    if "\0" not in cells or any(cell.startswith('"' if header else ("'", '"')) for cell in cells):
        return None
    columns = ({cell for cell in column if cell not in GAPS} for column in zip_longest(*rows[1:], fillvalue=""))
    throughout = header or (len(rows) > 2 and {"\0"} in columns)
    guarding = any(separator in cell and "\n" not in cell for cell in wrapped.findall(text))
    guarding &= len(set(map(len, rows))) == 1
    if not (throughout or guarding or wanted):
        return None
    return Guess(
        "single_quotes",
        f"cells stand in single quotes, as {quoted(wrapped.findall(text)[0], 30)} does",
        "the quotes were taken off",
        "Take the quotes off",
        "Keep the quotes",
    )


def _tight(lines: Iterator[str], dialect: Dialect) -> Iterator[str]:
    """Lines without the padding after a closing quote, in a file that pads its quoted cells."""
    if not dialect.padded_quotes:
        return lines
    padding = re.compile(rf"(?<=[^{dialect.quote}]{dialect.quote}) +(?={re.escape(dialect.separator)}|\s*$)")
    return (padding.sub("", line) for line in lines)
