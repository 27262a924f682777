"""Models that read an item's text. These engines know nothing of pages or projects."""
