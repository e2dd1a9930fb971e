"""How a text file is written: its encoding, separator and quoting."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, zip_longest
from typing import IO

from core.errors import FoldwiseError, TooLarge
from core.phrases import joined, quoted
from core.table.cutting import margins
from core.table.cutting.rows import GAPS, Row, looks_like_value
from core.table.limits import MAX_LINE
from core.table.notes import Fix, Note
from core.table.options import ReadOptions
from core.table.rules import Guess

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces"}
WIDE_GAPS = r"\s{2,}"
"""The separator of aligned columns whose cells hold single spaces."""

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
        lines = islice(_lines(data, self.encoding), offset, None)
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
                raise _too_long(f"A cell in the row at line {line}") from error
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


def short_lines(text: IO[str]) -> Iterator[str]:
    """The lines, of which none is read past the limit."""
    for number, line in enumerate(iter(partial(text.readline, MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise _too_long(f"Line {number}")
        yield line


def _too_long(what: str) -> TooLarge:
    return TooLarge(
        f"{what} is longer than the limit of {MAX_LINE:,} characters for a cell or a line. "
        "Shorten it, or leave its column out."
    )


def find_dialect(data: bytes, options: ReadOptions) -> tuple[bytes, Dialect, list[Note]]:
    """First the text with its margins blank, which is what the dialect reads."""
    encoding, notes = (_known(options.encoding), []) if options.encoding else _detect_encoding(data)
    if encoding in ("ascii", "utf-8"):
        encoding = "utf-8-sig"  # the same, and it also drops a byte-order mark

    lines, taken, skip = _first_lines(data, encoding), list[margins.Margin](), 0
    if margins.may_have_margins(lines):
        text, taken = _without_margins(re.sub(r"\r\n?", "\n", "".join(_lines(data, encoding))), options, notes)
        if taken:
            data, skip = text.encode(encoding), len(text) - len(text.lstrip("\n"))
            lines = _first_lines(data, encoding, skip)
    if markup := _MARKUP.match("".join(lines[:3])):
        raise FoldwiseError(f"The file holds {markup.lastgroup}, not a table. Save it as CSV, Excel or Parquet.")
    declared = re.fullmatch(r'"?sep=(.)"?[,;\t]*\r?\n?', lines[0], re.IGNORECASE) if lines else None
    if declared:
        lines, skip = lines[1:], skip + 1
    separator, escape = _sniff(lines, options.separator or (declared[1] if declared else None))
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
        separator = _sniff(lines, options.separator)[0]
        if separator in (" ", WIDE_GAPS):
            return partial(_split, spaces=separator), True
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


def _detect_encoding(data: bytes) -> tuple[str, list[Note]]:
    import chardet

    found = chardet.detect(data, max_bytes=len(data), compat_names=False)
    if (encoding := found["encoding"]) is None:
        raise FoldwiseError(
            f"The file is not a table: it holds binary data ({found['mime_type']}). "
            "Choose a table's file, such as CSV, Excel or Parquet."
        )
    if encoding in ("ascii", "utf-8", "utf-8-sig"):
        return encoding, []
    text = "".join(islice((line for line in _lines(data, encoding) if not line.isascii()), 50))
    # A word for each foreign letter, as code pages share some of them.
    words = {max(word): word for word in reversed(re.split(r'[,;\t|"\r\n]', text)) if not word.isascii()}
    shown = f", which gives {joined(map(quoted, list(words.values())[::-1][:4]))}" if words else ""
    message = f"Read the text as {encoding}{shown}. If letters look wrong, choose another encoding."
    if encoding.startswith(("utf", "cp1252")):
        return encoding, [Note(message)]
    return encoding, [Note(message, check=True, fix=Fix("Read as Western European", {"encoding": "cp1252"}))]


def _known(encoding: str) -> str:
    try:
        "".encode(encoding)
        io.TextIOWrapper(io.BytesIO(), encoding)
    except (LookupError, ValueError) as error:
        raise FoldwiseError(f"There is no encoding called {quoted(encoding)}. Try utf-8 or cp1252.") from error
    return codecs.lookup(encoding).name


def _lines(data: bytes, encoding: str) -> Iterator[str]:
    try:
        yield from short_lines(io.TextIOWrapper(io.BytesIO(data), encoding, newline=""))
    except UnicodeError as error:
        raise FoldwiseError(
            f"The file is not valid {encoding.removesuffix('-sig')} text. Choose another encoding."
        ) from error


def _first_lines(data: bytes, encoding: str, skip: int = 0) -> list[str]:
    lines, size = [], 0
    for line in islice(_lines(data, encoding), skip, skip + 100):
        lines.append(line)
        size += len(line)
        if size > 30_000 and len(lines) >= 5:
            break
    return lines


def _sniff(lines: list[str], separator: str | None) -> tuple[str, str | None]:
    """The separator, unless it is given, and the escape character."""
    import clevercsv

    sample = "".join(line[:100_000] for line in lines if line.strip()).replace("\0", "")  # CleverCSV refuses NUL
    # Its time grows with the square of a cell's length.
    plain = "[^" + re.escape(f',;\t|"\\\r\n{separator or ""}') + "]"
    sample = re.sub(f"{plain}+", lambda run: run[0][:1000], sample)
    found = None
    if separator != " ":
        candidates = [separator] if separator else [mark for mark in SEPARATORS if mark != " "]
        found = clevercsv.Detector().detect(sample, delimiters=candidates) if sample else None
    escape = "\\" if found and found.escapechar == "\\" else None
    chosen = separator or (found.delimiter if found else "")
    if chosen == " ":
        return _spaces(lines) or " ", escape
    if not separator and chosen == "," and (spaces := _spaces(lines)) and _commas_part_nothing(lines, spaces):
        return spaces, escape
    return chosen or _spaces(lines) or ",", escape


def _split(line: str, spaces: str) -> list[str]:
    return (
        re.split(WIDE_GAPS, line.strip()) if spaces == WIDE_GAPS else re.findall(r""""[^"]*"|'[^']*'(?!\S)|\S+""", line)
    )


def _spaces(lines: list[str]) -> str | None:
    """The kind of spacing that cuts most lines into the same number of cells, if one does."""
    filled = [line for line in lines if line.strip()]
    best, most = None, (0.75, 1)
    for spaces in (" ", WIDE_GAPS):
        widths = Counter(len(_split(line, spaces)) for line in filled)
        for width, seen in widths.most_common(1):
            if width > 1 and (seen / len(filled), width) > most:
                best, most = spaces, (seen / len(filled), width)
    return best


def _commas_part_nothing(lines: list[str], spaces: str) -> bool:
    """Whether every comma stands between digits or in a title, by a header that is spaced as the numbers below are."""
    filled = [line for line in lines if line.strip()]
    last = _split(filled[-1], spaces)
    header = next(
        (i for i, line in enumerate(filled) if "," not in line and len(_split(line, spaces)) == len(last)), None
    )
    if header is None or re.search(r"\D,|,\D", "".join(filled[header:])):
        return False
    titles = "".join(filled[:header])
    return not re.search(r"\D,|,\D", titles) or (not re.search(r",\S", titles) and any(map(looks_like_value, last)))
