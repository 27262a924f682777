"""Bytes to a table of text, and back."""

from mcqlab.core.words import header_key
from mcqlab.formats.tables.categories import read_categories
from mcqlab.formats.tables.cells import clean_text, parse_number
from mcqlab.formats.tables.read import Source, Upload, load, read_folder, read_table
from mcqlab.formats.tables.table import Problem, Table, describe_problems
from mcqlab.formats.tables.write import csv_bytes, write_file, write_folder, write_table, xlsx_bytes

__all__ = [
    "Problem",
    "Source",
    "Table",
    "Upload",
    "clean_text",
    "csv_bytes",
    "describe_problems",
    "header_key",
    "load",
    "parse_number",
    "read_categories",
    "read_folder",
    "read_table",
    "write_file",
    "write_folder",
    "write_table",
    "xlsx_bytes",
]
