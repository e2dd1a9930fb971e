"""Text around a table that is no part of it. The bundle's scripts take it away with the same patterns."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from core.errors import FoldwiseError
from core.phrases import counted, listed, quoted
from core.table.cutting.rows import looks_like_value
from core.table.rules import Guess

ATTRIBUTE = r"""(?im)^[ \t]*@attribute\s+('(?:\\.|[^'\n])*'|"(?:\\.|[^"\n])*"|[^\s{]+)"""
_FENCE = r" {0,3}(?:```|~~~)"
_RULE = r"[ \t]*\|?(?: *:?-+:? *\|)+(?: *:?-+:?)?[ \t]*$"
_MARKER = re.compile(r"\s*(#|%|//)")

Cutter = Callable[[str], list[str]]
Cut = tuple[Cutter, bool]
"""What cuts a line into cells, and whether it does so at spaces."""


class Margin(NamedTuple):
    guess: Guess
    pattern: str
    names: tuple[str, ...] = ()
    """The columns that it declares."""


def without(pattern: str, text: str) -> str:
    """Every line that is left keeps its number."""
    return re.sub(pattern, lambda found: "\n" * found[0].count("\n"), text).rstrip("\n") + "\n"


def may_have_margins(lines: list[str]) -> bool:
    """From the first lines, so that no other file is decoded whole."""
    first = next((line for line in lines if line.strip()), "")
    return bool(re.match(r"\s*[#%/@]", first)) or any(re.match(f"{_FENCE}|{_RULE}", line.rstrip()) for line in lines)


def code_fence(text: str) -> Margin | None:
    """As a chat assistant writes a table, with or without a sentence on either side."""
    above, *parts = re.split(f"(?m)^{_FENCE}.*\n?", text, maxsplit=2)
    in_cell = above.count('"') % 2 and re.search(r'(?m)(^|[,;\t|])"[^"]*\Z', above)
    if not parts or in_cell or parts[0].strip().count("\n") < 1:
        return None
    if len(above.split("\n")) > 20 or (len(parts) == 1 and above.count("\n") > parts[0].count("\n")):
        return None
    more = len(parts) > 1 and re.search(f"(?m)^{_FENCE}", parts[1]) is not None
    guess = Guess(
        "code_fence",
        f"the text has {'several Markdown code blocks' if more else 'a Markdown code block'}",
        f"only what stands inside {'the first' if more else 'it'} was read",
        "Read only the block",
        "Read the whole text",
        check=more,
    )
    return Margin(guess, rf"(?ms)\A.*?^{_FENCE}.*?\n|^{_FENCE}.*")


def markdown_table(text: str) -> Margin | None:
    """The line of dashes below the names, and the prose before and after."""
    head = "\n".join(text.split("\n", 100)[:100])
    found = re.search(rf"(?m)^.*\|.*\n{_RULE}", head)
    if not found or "|" in head[: found.start()] or "--" not in found[0]:
        return None
    further = rf"^(?:[^|\n]*\n)++.*\n(?=.*--){_RULE}(?s:.*)"
    more = re.search(f"(?m){further}", text[found.end() + 1 :]) is not None
    guess = Guess(
        "markdown_table",
        f"the text has {'several Markdown tables' if more else 'a Markdown table'}",
        f"only {'the rows of the first' if more else 'its rows'} were read",
        "Read only the table",
        "Read the whole text",
        check=more,
    )
    return Margin(guess, rf"(?m)\A[^|]*\n|^(?=.*--){_RULE}|{further}|^[^|]*+\Z")


def arff(text: str) -> Margin | None:
    """Weka's format, which is delimited text below declarations of the columns."""
    first = re.search(r"(?m)^[ \t]*[^%\s].*", text)
    if not first or not re.match(r"(?i)\s*@relation\s", first[0]):
        return None
    declared, *data = re.split(r"(?im)^[ \t]*@data\b.*\n?", text, maxsplit=1)
    names = tuple(name.strip("'\"").replace("\\", "") for name in re.findall(ATTRIBUTE, declared))
    if not data or not names:
        raise FoldwiseError("The ARFF file lacks its @attribute or @data lines. Copy or download it again.")
    for what, found in {
        "relational": re.search(r"(?im)^[ \t]*@attribute\s.*\srelational\s*$", declared),
        "sparse": re.search(r"(?m)^[ \t]*\{", data[0]),
    }.items():
        if found:
            raise FoldwiseError(
                f"The file is {what} ARFF, and Foldwise reads only ARFF with one value for each attribute in each "
                "row. Convert it in Weka, and save it as CSV."
            )
    guess = Guess(
        "arff",
        f"the file is ARFF, and declares {counted(len(names), 'attribute')}",
        f"those name the columns, and {quoted('?')} is a missing value",
        "Read as ARFF",
        "Read as plain text",
    )
    return Margin(guess, r"(?im)\A(?s:.*?)^[ \t]*@data\b.*|^[ \t]*%.*", names)


def comment_lines(text: str, cutter: Callable[[list[str]], Cut], header_row: int | None) -> Margin | None:
    """Those above the table, whose first lines tell `cutter` how to cut one."""
    if not (marker := _MARKER.match(text)):
        return None
    sign = marker[1]
    line = rf"[ \t]*(?:{sign}.*)?\n"
    block = re.match(f"(?:{line})*+", text)
    assert block is not None
    comments, below = block[0].split("\n")[:-1], text[block.end() : block.end() + 100_000].splitlines(True)[:50]
    if not below:
        return None
    cut, aligned = cutter(below)
    ((width, _),) = Counter(len(cut(each)) for each in below if each.strip()).most_common(1)
    if width < 2:
        return None
    if header_row:
        count = min(header_row - 1, len(comments))
    else:
        count = _above_header(comments, sign, cut(below[0]), cut, width, aligned)
    header = "".join(comments[count : count + 1]).split()
    marked = aligned and len(header) > width and not header[0].strip(sign)
    skipped = [each.strip() for each in comments[:count] if each.strip()]
    if not skipped and not marked:
        return None
    most = max(count - (len(text) - len(text.lstrip("\n"))), 0) if count < len(comments) else ""
    pattern = rf"(?m)\A\n*(?:{line}){{0,{most}}}"
    pattern += rf"(?:[ \t]*(?:{sign})+)?" * marked + rf"|^[ \t]*(?:{sign})+(?:[-= \t].*)?$" * (marked or aligned)
    pattern += rf"|^(?:{sign})+[ \t]*$"
    said = [each for each in skipped if each.strip(sign)] or skipped
    done = [f"{counted(len(skipped), 'comment')} ({listed(said, most=2)}) skipped"] * bool(skipped)
    done += [f"line {count + 1} taken as the header"] * marked
    guess = Guess(
        "comment_lines",
        f"the file starts with {quoted(sign)}, which marks a comment",
        f"it was read with {' and '.join(done)}",
        "Skip the comments",
        "Read them as rows",
        check=marked and not header_row,
    )
    return Margin(guess, pattern)


def _above_header(comments: list[str], sign: str, first: list[str], cut: Cutter, width: int, aligned: bool) -> int:
    """How many of the lines cannot be the header or a row, as `# x y`, `#,name` and `#ff0000,red` can."""
    worded = [i for i, line in enumerate(comments) if line.strip().strip(f"{sign}-= \t")]
    over_data = any(map(looks_like_value, first))
    count = len(comments)
    for i in reversed(worded):
        line = comments[i].strip(" ")
        cells, bare = cut(line), line.lstrip(sign)
        if not aligned:
            fits = len(cells) >= max(width - 1, 2) and (", " not in line or over_data)
        elif bare[0] not in " \t" or (first[0] in ("0", "1") and len(cells) == width):
            fits = len(cells) == width and over_data
        elif over_data and len(cut(bare)) == width and not re.search(r"[,.:;]( |$)", bare):
            if not re.search(r"(^|\s)[(\[]", bare) or i == worded[0]:
                return i
            continue  # the units, below the names
        else:
            fits = False
        if not fits:
            break
        count = i
    return count
