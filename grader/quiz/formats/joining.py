"""Joining Typst's PDF files as they come. pypdf's writer would hold all the pages in memory."""

import hashlib
import io
from collections.abc import Iterable
from typing import Any, BinaryIO

from pypdf import PdfReader
from pypdf.generic import IndirectObject, NameObject, TextStringObject

_CATALOG, _PAGES, _INFO = 1, 2, 3  # the numbers of the objects that are written last


def join_pdfs(pieces: Iterable[bytes], title: str, file: BinaryIO) -> None:
    """Write the pages of `pieces` as one document, in which each piece begins on an odd page."""
    writer, size = _Writer(file), b""
    pages: list[int] = []
    for piece in pieces:
        if len(pages) % 2:
            pages.append(writer.new_number())
            blank = b"<</Type /Page /Parent %d 0 R /Resources <<>> /MediaBox [%s]>>" % (
                _PAGES,
                size,
            )
            writer.write(pages[-1], blank)
        reader = PdfReader(io.BytesIO(piece))
        size = " ".join(map(str, reader.pages[-1].mediabox)).encode()
        pages += writer.copy_pages(reader)
    kids = b" ".join(b"%d 0 R" % number for number in pages)
    writer.write(_CATALOG, b"<</Type /Catalog /Pages %d 0 R>>" % _PAGES)
    writer.write(_PAGES, b"<</Type /Pages /Count %d /Kids [%s]>>" % (len(pages), kids))
    writer.write(_INFO, b"<</Title %s>>" % _written(TextStringObject(title)))
    writer.finish()


class _Writer:
    """Writes numbered objects, and keeps only where each one is."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._offsets = file, [0] * _INFO
        self._written: dict[bytes, int] = {}
        file.write(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")

    def new_number(self) -> int:
        self._offsets.append(0)
        return len(self._offsets)

    def write(self, number: int, content: bytes) -> None:
        self._offsets[number - 1] = self._file.tell()
        self._file.write(b"%d 0 obj\n%s\nendobj\n" % (number, content))

    def copy_pages(self, reader: PdfReader) -> list[int]:
        """Write a document's pages and all that they refer to, and return the pages' numbers."""
        pages: list[Any] = list(reader.pages)
        numbers = {page.indirect_reference.idnum: self.new_number() for page in pages}
        own = list(numbers.values())

        def renumbered(value: Any) -> Any:
            if isinstance(value, IndirectObject) and value.pdf is reader:
                if value.idnum not in numbers:
                    numbers[value.idnum] = self._shared(_written(renumbered(value.get_object())))
                return IndirectObject(numbers[value.idnum], 0, None)
            if isinstance(value, dict):
                value.update({key: renumbered(inner) for key, inner in dict.items(value)})
            elif isinstance(value, list):
                value[:] = map(renumbered, value)
            return value

        for number, page in zip(own, pages, strict=True):
            page[NameObject("/Parent")] = IndirectObject(_PAGES, 0, None)
            self.write(number, _written(renumbered(page)))
        return own

    def _shared(self, content: bytes) -> int:
        """Return an object's number. A picture that every piece shows is written only once."""
        digest = hashlib.sha256(content).digest()
        if digest not in self._written:
            self._written[digest] = self.new_number()
            self.write(self._written[digest], content)
        return self._written[digest]

    def finish(self) -> None:
        start, count = self._file.tell(), len(self._offsets) + 1
        self._file.write(b"xref\n0 %d\n0000000000 65535 f \n" % count)
        self._file.writelines(b"%010d 00000 n \n" % offset for offset in self._offsets)
        trailer = b"<</Size %d /Root %d 0 R /Info %d 0 R>>" % (count, _CATALOG, _INFO)
        self._file.write(b"trailer\n%s\nstartxref\n%d\n%%%%EOF\n" % (trailer, start))


def _written(value: Any) -> bytes:
    value.write_to_stream(stream := io.BytesIO())
    return stream.getvalue()
