"""Several files as one zip."""

import io
import zipfile
import zlib
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from mcqlab.core.errors import InputError
from mcqlab.formats.tables import limits
from mcqlab.formats.tables.read import Upload


def zip_bytes(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def unzip(file: Upload, wanted: Collection[str]) -> dict[str, bytes]:
    """Only the files with these names, from whichever folder of the archive."""
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            members = {
                name: info for info in archive.infolist() if (name := PurePosixPath(info.filename).name) in wanted
            }
            limits.check_unpacked(file.name, sum(info.file_size for info in members.values()))
            return {name: archive.read(info) for name, info in members.items()}
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(f"{file.name} is damaged, or is not a zip file.") from error
