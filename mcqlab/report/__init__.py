"""What leaves the product: exports for spreadsheets, and the committee's report."""

from mcqlab.report.exports import analysis_files, bank_with_results, difficulty_table, flag_sheets
from mcqlab.report.findings import Findings

__all__ = ["Findings", "analysis_files", "bank_with_results", "difficulty_table", "flag_sheets"]
