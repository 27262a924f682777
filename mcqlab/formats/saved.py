"""The one way in which a model or a calibration is saved: files under a JSON header of its kind and format."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

from mcqlab.core.errors import InputError
from mcqlab.core.records import from_json
from mcqlab.formats.tables import Upload, read_folder, write_folder
from mcqlab.formats.tables.archive import unzip

_Facts = TypeVar("_Facts")


@dataclass(frozen=True)
class SavedFormat(Generic[_Facts]):
    """The file named `header` holds a record of the type `facts`. The first of the `contents` is always present."""

    kind: str
    version: int
    facts: type[_Facts]
    contents: tuple[str, ...]
    header: str = "config.json"
    noun: str = "checkpoint"

    @property
    def file_names(self) -> tuple[str, ...]:
        return (self.header, *self.contents)

    def read_facts(self, name: str, files: Mapping[str, bytes]) -> _Facts:
        try:
            header = json.loads(files[self.header])
            kind, is_newer = header["kind"], header["format_version"] > self.version
            if kind == self.kind and not is_newer:
                return from_json(self.facts, files[self.header])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{name} is not an mcqlab {self.noun}, or its {self.header} is damaged.") from error
        if kind != self.kind:
            raise InputError(f"{name} is a {self.noun} of the kind '{kind}', and this needs '{self.kind}'.")
        raise InputError(f"{name} was saved by a newer mcqlab. Upgrade mcqlab to use it.")


class Saved(ABC):
    """A subclass names its format, and turns itself into files and back."""

    FORMAT: ClassVar[SavedFormat[Any]]

    @abstractmethod
    def files(self) -> dict[str, bytes]: ...

    @classmethod
    @abstractmethod
    def assemble(cls, facts: Any, files: Mapping[str, bytes]) -> Self:
        """Raises KeyError for a missing file, and ValueError for one that cannot be used."""

    @classmethod
    def from_files(cls, name: str, files: Mapping[str, bytes]) -> Self:
        facts = cls.FORMAT.read_facts(name, files)
        try:
            return cls.assemble(facts, files)
        except InputError:
            raise
        except (KeyError, ValueError) as error:
            raise InputError(f"Files of {name} are missing or damaged.") from error

    @classmethod
    def from_zip(cls, file: Upload) -> Self:
        return cls.from_files(file.name, unzip(file, cls.FORMAT.file_names))

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        return cls.from_files(Path(folder).name, read_folder(Path(folder), cls.FORMAT.file_names))

    def save(self, folder: str | Path) -> None:
        """Never into a folder with another purpose, whose README.md the model's card would replace."""
        folder = Path(folder)
        if folder.is_dir() and any(folder.iterdir()) and not (folder / self.FORMAT.contents[0]).exists():
            raise InputError(f"{folder} holds other files. Save the {self.FORMAT.noun} in a new or empty folder.")
        write_folder(folder, self.files())
