"""What leaves the product: exports for spreadsheets."""

from mcqlab.report.exports import flag_sheets, flagged_items, items_with_results

__all__ = ["flag_sheets", "flagged_items", "items_with_results"]
