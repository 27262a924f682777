"""Folders that lie beside the package in a checkout, and inside it once installed."""

from pathlib import Path


def resource(name: str) -> Path:
    package = Path(__file__).resolve().parents[1]
    installed = package / "_bundled" / name
    return installed if installed.exists() else package.parent / name
