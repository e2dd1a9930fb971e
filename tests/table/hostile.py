"""Small files that stand for very large ones, or that cannot be opened."""

import gzip
import io
import struct
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

TEXT = b"x,y\n" + b"".join(b"%d,%d\n" % (i, i * i % 7) for i in range(200))
_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def patched(archive, at, layout, value):
    """With another value in a field of the first member, at this offset in its local header."""
    data = bytearray(archive)
    for start in (at, data.index(b"PK\x01\x02") + at + 2):
        struct.pack_into(layout, data, start, value)
    return bytes(data)


def gzipped(block, times, head=b"x,y\n"):
    return gzip.compress(head) + gzip.compress(block) * times


def parquet(table, times=1, row_group_size=None, **options):
    with pq.ParquetWriter(file := io.BytesIO(), table.schema, **options) as writer:
        for _ in range(times):
            writer.write_table(table, row_group_size)
    return file.getvalue()


def repeated(value, rows, kind=None):
    return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), pa.array([value], kind))


def encrypted_parquet(plain_footer):
    import pyarrow.parquet.encryption as pe

    class Keys(pe.KmsClient):
        def wrap_key(self, key, master):
            return key.hex()

    wanted = pe.EncryptionConfiguration("a", column_keys={"b": ["x"]}, plaintext_footer=plain_footer)
    keys = pe.CryptoFactory(lambda _: Keys()).file_encryption_properties(pe.KmsConnectionConfig(), wanted)
    return parquet(pa.table({"x": [1, 2], "y": [3, 4]}), encryption_properties=keys)


def _office(sheet, suffix="xml", **more):
    target = f'<Relationship Id="r1" Type="{_RELATIONS}/worksheet" Target="worksheets/sheet1.{suffix}"/>'
    book = f'<Relationship Id="r1" Type="{_RELATIONS}/officeDocument" Target="xl/workbook.{suffix}"/>'
    members = {
        "_rels/.rels": f"<Relationships>{book}</Relationships>",
        f"xl/_rels/workbook.{suffix}.rels": f"<Relationships>{target}</Relationships>",
        f"xl/worksheets/sheet1.{suffix}": sheet,
    }
    return zipped(members | {f"xl/{name}.{suffix}": content for name, content in more.items()})


def xlsx(cells, shared=""):
    """From each address's number, or None for the shared text."""
    body = "".join(
        f'<c r="{at}" t="s"><v>0</v></c>' if value is None else f'<c r="{at}"><v>{value}</v></c>'
        for at, value in cells.items()
    )
    return _office(
        f"<worksheet {_MAIN}><sheetData><row>{body}</row></sheetData></worksheet>",
        workbook=f'<workbook xmlns:r="{_RELATIONS}"><sheets><sheet name="S" r:id="r1"/></sheets></workbook>',
        sharedStrings=f"<sst {_MAIN}><si><t>{shared}</t></si></sst>",
    )


def xlsb(cells):
    """From each row and column's number."""

    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    rows = (
        record(0, struct.pack("<I", row) + bytes(21)) + record(5, struct.pack("<IId", column, 0, value))
        for (row, column), value in cells.items()
    )
    sheet = record(0x81) + record(0x94, bytes(16)) + record(0x91) + b"".join(rows) + record(0x92)
    book = record(0x9C, bytes(8) + wide("r1") + wide("S")) + record(0x90) + record(0x9D) + record(0x84)
    return _office(sheet, "bin", workbook=book)


def xls(cells, first=b""):
    """From each row and column's number, in a compound file of one stream. `first` is a record to start with."""

    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def entry(name, kind, child, start, size):
        label = name.encode("utf-16-le") + bytes(2)
        return struct.pack("<64sHBBiii36xiQ", label, len(label), kind, 1, -1, -1, child, start, size)

    book = record(0x809, b"\0\6\5\0" + bytes(12)) + first
    book += record(0x85, struct.pack("<I", len(book) + 17) + b"\0\0\1\0S") + record(10)
    numbers = b"".join(record(0x203, struct.pack("<HHHd", *at, 0, value)) for at, value in cells.items())
    stream = (book + record(0x809, b"\0\6\x10\0" + bytes(12)) + numbers + record(10)).ljust(8192, b"\0")
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x9i", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0, 0
    )
    chain = struct.pack("<18i", -3, -2, *range(3, 18), -2)
    folder = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, len(stream))
    return header.ljust(512, b"\xff") + chain.ljust(512, b"\xff") + folder.ljust(512, b"\0") + stream


def ods(rows, columns, text="a", manifest=""):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="string">'
    row = f'<table:table-row table:number-rows-repeated="{rows}">{cell}<text:p>{text}</text:p></table:table-cell>'
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": f"<manifest:manifest>{manifest}</manifest:manifest>",
        "content.xml": f'<r><table:table table:name="S">{row}</table:table-row></table:table></r>',
    }
    return zipped(members)
