"""A project's SQLite file. All SQL is here, and nothing here computes a result."""

from mcqlab.store.cache import derived
from mcqlab.store.project import Project, Transaction

__all__ = ["Project", "Transaction", "derived"]
