"""Files past each stated limit are refused by the real command, under a cap on memory and time."""

import io
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from builders import HEADER, csv_file

from mcqlab import read_bank
from mcqlab.formats.tables import Upload

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from mcqlab.cli import main
main()
"""
BANK_HEADER, LONG_HEADER = ",".join(HEADER).encode() + b"\n", b"student_id,item_id,response\n"


def far_flung_xlsx(path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(path)


def ods(*rows):
    """Each row is its number of repeats, and its cells' texts with theirs."""

    def cell(text, repeats):
        value = f' office:value-type="string"><text:p>{text}</text:p></table:table-cell' if text else "/"
        return f'<table:table-cell table:number-columns-repeated="{repeats}"{value}>'

    body = "".join(
        f'<table:table-row table:number-rows-repeated="{repeats}">{"".join(cell(*each) for each in cells)}'
        "</table:table-row>"
        for repeats, cells in rows
    )
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="items">{body}</table:table>')
    return buffer.getvalue()


def swollen_xlsx(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as member,
    ):
        for _ in range(101):
            member.write(bytes(10_000_000))


def hollow_file(path):
    with path.open("wb") as file:
        file.truncate(500_000_001)


def holding(make):
    return lambda path: path.write_bytes(make())


CASES = {
    "file": ("check", hollow_file, "500 MB"),
    "unpacked": ("check", swollen_xlsx, "unpacks to over 1,000 MB"),
    "xlsx span": ("check", far_flung_xlsx, "50,000,000 cells"),
    "ods span": (
        "check",
        holding(lambda: ods((1, [("x", 80)]), (10**6, [("", 1)]), (1, [("x", 1)]))),
        "50,000,000 cells",
    ),
    "ods cell": ("check", holding(lambda: ods((2, [("x" * 100_001, 2)]))), "row 1: a cell is over 100,000"),
    "padded rows": ("check", holding(lambda: b"a," * 90_000 + b"\n1" * 400_000), "50,000,000 cells"),
    "columns": ("check", holding(lambda: b"a," * 10_000_000), "100,000 columns"),
    "cell": ("check", holding(lambda: BANK_HEADER + b"1," + b"x" * 5_000_000), "row 2: a cell is over 100,000"),
    "bank rows": ("check", holding(lambda: BANK_HEADER + b"1,x,a,b,c,d,A\n" * 10**7), "500,000 rows"),
    "answer rows": ("analyze", holding(lambda: LONG_HEADER + b"1,2,A\n" * 30_000_001), "30,000,000 rows"),
    "answer cell": (
        "analyze",
        holding(lambda: LONG_HEADER + b"1,2,A\n" * 99 + b"1,2," + b"x" * 3_000_000),
        "row 101: a cell is over 100,000",
    ),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
@pytest.mark.parametrize(("command", "write", "cause"), CASES.values(), ids=CASES)
def test_a_file_past_a_limit_is_refused(tmp_path, command, write, cause):
    write(path := tmp_path / "large.xlsx")
    out = tmp_path / ("out.csv" if command == "check" else "out")
    arguments = [sys.executable, "-c", CAPPED, command, path, "--out", out]
    refused = subprocess.run(arguments, capture_output=True, text=True)
    path.unlink()
    assert (refused.returncode, cause in refused.stderr) == (2, True), refused.stderr[-500:]


def test_the_empty_rows_and_columns_that_spreadsheets_save_count_for_nothing(monkeypatch):
    monkeypatch.setattr("mcqlab.formats.tables.limits.ITEM_ROWS", 1)
    rows = [HEADER, ["1", "Which?", *"wxyz", "A"]]
    padded = ods(*((1, [*((text, 1) for text in row), ("", 1017)]) for row in rows), (1_048_574, [("", 1024)]))
    assert read_bank(Upload("bank.ods", padded)).items == read_bank(csv_file([*rows, *[[""] * 7] * 1000])).items
