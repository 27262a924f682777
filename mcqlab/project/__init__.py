"""What the user keeps: one SQLite file per project, and the background jobs that fill it."""

from mcqlab.project.database import Project
from mcqlab.project.folder import create_project, delete_project, list_projects

__all__ = ["Project", "create_project", "delete_project", "list_projects"]
