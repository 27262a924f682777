import datetime
import io
import zipfile

import openpyxl
import pandas as pd
import pytest
from builders import HEADER, csv_file
from hypothesis import given, settings
from hypothesis import strategies as st

from mcqlab import InputError, read_bank
from mcqlab.formats.banks import parse_bank, read_bank_table
from mcqlab.formats.tables import Upload, csv_bytes, limits, parse_number, read_table, write_folder, xlsx_bytes
from mcqlab.formats.tables.cells import guard_formula, unguard_formula

ROWS = [
    [*HEADER, "p_value"],
    ["1", "Où est le café; ou le thé?", "Ici, là", "Là-bas", "“Non”", "5 €", "B", "0.5"],
    ["2", 'He said "no"\nand left', "It's", "x", "y", "z", "A", "0.25"],
]


def xlsx_file(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return Upload("bank.xlsx", buffer.getvalue())


@pytest.mark.parametrize(
    "file",
    [
        csv_file(ROWS, encoding="utf-8-sig"),
        csv_file([[*row[:-1], row[-1].replace(".", ",")] for row in ROWS], ";", "cp1252"),
        csv_file(ROWS, "\t", "utf-16"),
        csv_file([["Spring bank, 2026"], [], *ROWS]),
        csv_file([["sep=;"], *ROWS], ";"),
        csv_file([ROWS[0], [], ROWS[1], [""] * 8, ROWS[2], [" "]]),
        csv_file([[cell.upper() + " " for cell in ROWS[0]], *ROWS[1:]]),
        csv_file([[*row, ""] for row in ROWS]),
        csv_file([*ROWS, ["Total", *[""] * 6, "0.75"]]),
        csv_file([*ROWS[:2], ROWS[0], ROWS[2]]),
        xlsx_file(items=ROWS),
        xlsx_file(notes=[["Read me"], ["first"]], items=[["Title"], [], ROWS[0], [1, *ROWS[1][1:-1], 0.5], ROWS[2]]),
    ],
)
def test_a_bank_reads_the_same_however_it_was_saved(file):
    assert read_bank(file).items == read_bank(csv_file(ROWS)).items


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b" \r\n", "is empty"),
        (",".join(HEADER).encode(), "no rows below its header"),
        (b"%PDF-1.7\n\x00\x01", "is a PDF"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "not a text file"),
        (b"PK\x03\x04 broken", "not a workbook"),
        (b'a,b\n1,2\n"' + b"a line\n" * 30_000 + b'",1', "row 3: a cell is over"),
        (b"a,b\n" + b"x" * 200_000 + b",1", "row 2: a cell is over"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_bank(Upload("bank.csv", data))


def test_size_limits(monkeypatch):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", b"0" * 3_000_000)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2_000_000)
    with pytest.raises(InputError, match="unpacks to over 2 MB"):
        read_bank(Upload("bank.xlsx", buffer.getvalue()))
    monkeypatch.setattr(limits, "FILE_BYTES", 1_000_000)
    with pytest.raises(InputError, match="over the limit of 1 MB"):
        read_bank(Upload("bank.csv", b"0" * 1_000_001))


def test_a_stray_quote_is_text_and_swallows_no_row():
    text = "\t".join(HEADER) + '\n1\t"To be" is\ta\tb\tc\td\tA\n2\t"Open\ta\tb\tc\td\tB\n3\tLast\ta\tb\tc\td\tC\n'
    assert [item.stem for item in read_bank(Upload("bank.tsv", text.encode()))] == ['"To be" is', '"Open', "Last"]


def test_another_encoding_can_be_named():
    file = csv_file([HEADER, ["1", "Вопрос", *"abcd", "A"]], encoding="cp1251")
    assert read_bank(file, encoding="cp1251")["1"].stem == "Вопрос"


def test_a_date_cell_is_pointed_out():
    file = xlsx_file(items=[HEADER, ["1", "Half?", datetime.date(2026, 1, 2), "b", True, 4.0, "A"]])
    receipt = parse_bank(read_bank_table(file))
    assert "date or time cell: 2" in receipt.notes[0]
    assert [option.text for option in receipt.bank["1"].options][2:] == ["TRUE", "4"]


@pytest.mark.parametrize(
    ("cell", "value"), [("0,5", 0.5), ("45 %", 0.45), ("−1.5", -1.5), ("４", 4), ("1E-2", 0.01), ("n/a", None)]
)
def test_numbers_as_people_type_them(cell, value):
    assert parse_number(cell) == value


@pytest.mark.parametrize("cell", ["inf", "1e999", "about 3", "1,2,3", "#DIV/0!"])
def test_what_is_no_number_is_refused(cell):
    with pytest.raises(ValueError, match="not a number"):
        parse_number(cell)


def test_csv_guards_formulas_and_leaves_numbers():
    cells = ["=1+1", "@a", "+cmd|x", "-2+3", "-3", "-5 °C", "-1e-3", "-", "007"]
    lines = csv_bytes(pd.DataFrame({"=h": cells})).decode("utf-8-sig").splitlines()
    assert lines == ["'=h", "'=1+1", "'@a", "'+cmd|x", "'-2+3", "-3", "-5 °C", "-1e-3", "-", "007"]


def test_xlsx_cells_are_text():
    cells = ["=1+1", "007", "1/2", "http://example.org"]
    sheet = openpyxl.load_workbook(io.BytesIO(xlsx_bytes({"s": pd.DataFrame({"text": cells})}))).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"][1:]] == [(c, "s", None) for c in cells]


@settings(derandomize=True)
@given(st.text("'=+-@1a ", max_size=6))
def test_the_guard_is_undone_exactly(cell):
    assert unguard_formula(guard_formula(cell)) == cell


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.binary(max_size=200) | st.text('ab1,;"\t\n\r\x00é', max_size=60).map(str.encode))
def test_any_bytes_give_a_table_or_a_message(data):
    try:
        outcome = read_table(Upload("any.csv", data), lambda cells: 0).name
    except InputError as error:
        outcome = str(error)
    assert "any.csv" in outcome


def test_a_failed_write_spoils_nothing(tmp_path):
    (tmp_path / "first").write_bytes(b"old")
    with pytest.raises(InputError, match="Cannot write"):
        write_folder(tmp_path, {"first": b"new", "no/such/folder": b""})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"first": b"old"}


def test_no_file_is_replaced_unless_all_can_be(tmp_path):
    (tmp_path / "first").write_bytes(b"old")
    (tmp_path / "second").mkdir()
    with pytest.raises(InputError, match=r"Cannot replace .*second"):
        write_folder(tmp_path, {"first": b"new", "second": b"new"})
    assert (tmp_path / "first").read_bytes() == b"old"
