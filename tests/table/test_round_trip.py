"""Random tables, written in random dialects, read back equal."""

import csv
import io
import random
from datetime import datetime, timedelta

import pandas as pd
import pytest

from core.table.profile import profile
from tests.support import read

WORDS = {
    "utf-8": ["plain", "two words", "a, b", "semi;colon", 'say "hi"', "two\nlines", "naïve", "東京", "it's", "a|b"],
    "utf-16": ["plain", "a, b", "tab\there", "Ωmega", "北京"],
    "cp1252": ["café crème", "München", "à côté", "Größe", "a, b"],
    "cp1251": ["Москва", "Новый город", "красный", "зелёный"],
    "gb18030": ["北京市", "上海市", "电子产品", "服装"],
    "cp932": ["東京都", "おおさか", "サービス", "北海道"],
}
DATE_FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y%m%d", "%Y/%m/%d %H:%M"]


def random_column(rng, kind, rows, dialect):
    """The values, and the same as this dialect writes them."""
    if kind == "number":
        values = [round(rng.uniform(-1, 1) * 10 ** rng.randint(0, 7), 2) for _ in range(rows)]
        dress = rng.choice(["{}", "{}", "${}", "{} %", " {} "])
        swap = str.maketrans(",.", ".," if dialect["decimal"] == "," else ",.")
        return values, [dress.format(f"{value:{dialect['grouping']}.2f}".translate(swap)) for value in values]
    if kind == "date":
        values = [
            datetime(2020, 1, 25),
            *(datetime(2020, 1, 1) + timedelta(rng.randrange(2000)) for _ in range(rows - 1)),
        ]
        return values, [value.strftime(dialect["dates"]) for value in values]
    pool = WORDS[dialect["encoding"]] if kind == "word" else [f"{n:05}" for n in (7, 42, 900, 12345)]
    values = [pool[0], *(rng.choice(pool) for _ in range(rows - 1))]
    return values, list(values)


@pytest.mark.parametrize("seed", range(150))
def test_round_trip(seed):
    rng = random.Random(seed)
    dialect = {
        "encoding": rng.choice(["utf-8", "utf-8", *WORDS]),
        "decimal": rng.choice(".,"),
        "grouping": rng.choice(["", ","]),
        "dates": rng.choice(DATE_FORMATS),
    }
    rows, kinds = (
        rng.randint(15, 60),
        ["number", "word", *rng.choices(["number", "word", "date", "code"], k=rng.randint(0, 4))],
    )
    rng.shuffle(kinds)
    expected, written = {}, {}
    for i, kind in enumerate(kinds):
        values, texts = random_column(rng, kind, rows, dialect)
        for row in rng.sample(range(1, rows), rng.choice([0, 0, 3]) if i else 0):
            values[row], texts[row] = (
                None,
                rng.choice(["", "null"] if kind in ("word", "code") else ["", "NA", "?", "-"]),
            )
        name = rng.choice(["{} {}", "{}_{}", "{} ({})", "{}, {}"]).format(kind, chr(97 + i))
        expected[name], written[name] = values, texts

    file, ending = io.StringIO(), rng.choice(["\n", "\r\n"])
    file.write(rng.choice(["", "", f"A report{ending}", f"A report{ending}Made on Monday{ending}{ending}"]))
    writer = csv.writer(file, delimiter=rng.choice(",;\t|"), lineterminator=ending, quoting=rng.choice([0, 0, 1]))
    trailing = [""] * rng.choice([0, 0, 1])
    writer.writerows([*row, *trailing] for row in [written, *zip(*written.values(), strict=True)])

    table = read(data := file.getvalue().encode(dialect["encoding"]))
    if dialect["encoding"] == "cp1252" and data.decode(table.origin.encoding) != file.getvalue():
        # chardet can take a few French words for others. The reader must then doubt it, and offer the right one.
        (doubt,) = [note for note in table.notes if note.check and table.origin.encoding in note.text]
        table = read(data, **doubt.fix.changes)
    assert {name: [None if pd.isna(v) else v for v in column] for name, column in table.frame.items()} == expected


def test_the_profile_equals_pandas(penguins):
    for column in profile(penguins):
        values = penguins.frame[column.name]
        assert (column.missing, column.distinct) == (values.isna().sum(), values.nunique())
        if column.kind == "numeric":
            ours = [column.mean, column.std, column.median, column.min, column.max]
            assert ours == pytest.approx(values.agg(["mean", "std", "median", "min", "max"]).tolist())
            assert sum(column.histogram) == values.count()
        else:
            assert dict(column.top) == values.value_counts().to_dict()
