"""Bytes to a table of text, and back."""

from mcqlab.tables.categories import read_categories
from mcqlab.tables.cells import clean_text, header_key, parse_number
from mcqlab.tables.read import Source, Upload, load, read_folder, read_table
from mcqlab.tables.table import Problem, Table, describe_problems, listing, note_on
from mcqlab.tables.write import csv_bytes, write_file, write_folder, write_table, xlsx_bytes

__all__ = [
    "Problem",
    "Source",
    "Table",
    "Upload",
    "clean_text",
    "csv_bytes",
    "describe_problems",
    "header_key",
    "listing",
    "load",
    "note_on",
    "parse_number",
    "read_categories",
    "read_folder",
    "read_table",
    "write_file",
    "write_folder",
    "write_table",
    "xlsx_bytes",
]
