"""Measurement from responses. These engines know nothing of pages or projects."""
