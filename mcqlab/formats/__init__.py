"""Bytes to the core types and back: tables, banks, responses, anchors, evaluation logs and saved models."""
