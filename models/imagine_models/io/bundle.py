"""The files of one request, archives unpacked. A reference inside a file can find these and nothing else."""

import io
import posixpath
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from imagine_models.errors import InputError
from imagine_models.io import limits
from imagine_models.io.names import base_name, extension, printable, spelling
from imagine_models.io.upload import Upload, decoded, is_hidden
from imagine_models.result import Notice

NESTING = 2  # a ZIP of ZIPs is what a shop's "download all" gives; deeper ones are no use
UTF8_FLAG, ENCRYPTED_FLAG = 0x800, 0x1
DIRECTORY_ENTRY = b"PK\1\2"


@dataclass(frozen=True, eq=False)
class File:
    """`name` is the uploaded name or the path inside a ZIP; `archive` is that ZIP."""

    name: str
    read: Callable[[], bytes]
    archive: "File | None" = None

    @property
    def title(self) -> str:
        """For messages."""
        return f"{self.name!r} in {self.archive.title}" if self.archive else repr(self.name)


@contextmanager
def blaming(title: str, kind: str, code: str = "unreadable_file") -> Iterator[None]:
    """Whatever goes wrong while a user's file is parsed is reported as a fault of that file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = error if type(error) in (ValueError, OSError) else f"it is damaged ({type(error).__name__}: {error})"
        cause = printable(str(cause))[:300].rstrip(".")
        raise InputError(code, f"{title} cannot be read as {kind}: {cause}. Save it again, or leave it out.") from error


class Bundle:
    def __init__(self, uploads: Sequence[Upload]) -> None:
        self.files: list[File] = []
        self.notices: list[Notice] = []
        self._unpacked = 0
        self._by_name: dict[str, list[File]] = defaultdict(list)
        if sum(len(upload.data) for upload in uploads) > limits.MAX_REQUEST_BYTES:
            raise InputError("request_too_large", f"The files exceed {limits.MAX_REQUEST_BYTES >> 20} MiB together.")
        for upload in uploads:
            self._add(File(printable(upload.name), partial(bytes, upload.data)), 0)

    def warn(self, code: str, detail: str) -> None:
        if (notice := Notice(code=code, detail=detail)) not in self.notices:
            self.notices.append(notice)

    def find(self, reference: str, beside: File) -> File | None:
        """The file that `beside` means by a path.

        Browsers drop folders and exporters write absolute paths, so any file of that name will do, the nearest first.
        Of several uploads with one name, the second `beside` gets the second match.
        """
        wanted = posixpath.normpath(posixpath.join(posixpath.dirname(spelling(beside.name)), spelling(reference)))

        def nearness(file: File) -> tuple[bool, int]:
            return file.archive is beside.archive, len(posixpath.commonprefix([spelling(file.name), wanted]))

        candidates = self._by_name.get(base_name(wanted))
        if not candidates:
            return None
        best = max(map(nearness, candidates))
        nearest = [file for file in candidates if nearness(file) == best]
        namesakes = [file for file in self._by_name[base_name(spelling(beside.name))] if file.name == beside.name]
        if len(nearest) > len(namesakes) and any(file.read() != nearest[0].read() for file in nearest[1:]):
            detail = f"{beside.title} uses {reference[-200:]!r}, and several different files have that name."
            raise InputError("ambiguous_file", f"{detail} Send a ZIP that keeps each model's files in a folder.")
        return nearest[min(namesakes.index(beside), len(nearest) - 1)]

    def unpack(self, file: File) -> list[File]:
        """The members of an archive, each inflated only when it is read and never past the size that it states."""
        data = file.read()
        if data.count(DIRECTORY_ENTRY) > 4 * limits.MAX_FILES:  # zipfile would list them all; some may be hidden ones
            raise _too_many_files(file)
        archive = zipfile.ZipFile(io.BytesIO(data))
        members = [member for member in archive.infolist() if not member.is_dir()]
        self._unpacked += sum(member.file_size for member in members)
        if self._unpacked > limits.MAX_UNPACKED_BYTES:
            raise InputError(
                "archive_too_large",
                f"With {file.title}, the archives unpack to {self._unpacked >> 20:,} MiB; "
                f"the limit is {limits.MAX_UNPACKED_BYTES >> 20:,} MiB.",
            )

        def inflate(member: zipfile.ZipInfo) -> bytes:
            if member.flag_bits & ENCRYPTED_FLAG:
                raise ValueError("it needs a password")
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others inflate unbounded
                raise ValueError("it is packed by another method than Deflate")
            return archive.open(member).read(member.file_size)

        def name(member: zipfile.ZipInfo) -> str:
            flagged = member.flag_bits & UTF8_FLAG  # macOS writes UTF-8 without saying so
            return printable(member.filename if flagged else decoded(member.filename.encode("cp437"), "cp437"))

        return [File(name(member), partial(inflate, member), file) for member in members]

    def _add(self, file: File, depth: int) -> None:
        if file.name and is_hidden(file.name):
            return
        if extension(file.name) == "zip" and depth < NESTING:
            with blaming(file.title, "a ZIP archive"):
                members = self.unpack(file)
            for member in members:
                self._add(member, depth + 1)
        elif len(self.files) < limits.MAX_FILES:
            self.files.append(file)
            self._by_name[base_name(spelling(file.name))].append(file)
        else:
            raise _too_many_files(file)


def _too_many_files(file: File) -> InputError:
    return InputError("too_many_files", f"{file.title} goes past the limit of {limits.MAX_FILES:,} files.")
