"""Opening a copier's PDF or a phone's photographs, as one grey picture for each page."""

import math
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pypdfium2
from PIL import Image, ImageSequence

from ...errors import NumgradeError
from ...limits import MB

FILE_BYTES = 2048 * MB
PAGES = 20_000  # in one file
PIXELS = 120_000_000  # in one picture

_PDF_SIDE = 2000  # pixels along a page, which is about 170 dpi
_LONGEST_SIDE = 3000  # a photograph's sheet may fill only a part of it
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP")


class PagePicture(NamedTuple):
    """One page. It is `two_tone` if it was scanned in black and white alone."""

    pixels: np.ndarray
    two_tone: bool


def page_count(path: Path) -> int:
    """Return the number of pages in a file, or refuse it. No picture is decoded."""
    if path.stat().st_size > FILE_BYTES:
        raise NumgradeError(f"{path} is over {FILE_BYTES // MB:,} MB. Scan it in several parts.")
    with _opened(path) as opened:
        count = getattr(opened, "n_frames", 1) if isinstance(opened, Image.Image) else len(opened)
    if count > PAGES:
        raise NumgradeError(f"{path} has over {PAGES:,} pages. Scan it in several parts.")
    return count


def pages(path: Path) -> Iterator[PagePicture]:
    """Yield each page of a file."""
    with _opened(path) as opened:
        if isinstance(opened, Image.Image):
            # A phone's JPEG may hold further frames, which are previews and not pages.
            frames = ImageSequence.Iterator(opened) if opened.format == "TIFF" else [opened]
            yield from (_grey(path, frame) for frame in frames)
        else:
            yield from (_rendered(path, page) for page in opened)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image | pypdfium2.PdfDocument]:
    """Open a file, and refuse it if it turns out to be damaged while it is read."""
    try:
        with closing(_open(path)) as opened:
            yield opened
    except Image.DecompressionBombError:
        raise _too_large(path) from None
    except (NumgradeError, MemoryError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:  # Pillow reports damage with errors of many kinds
        raise NumgradeError(f"{path} is damaged: {error}. Nothing was changed.") from error


def _open(path: Path) -> Image.Image | pypdfium2.PdfDocument:
    try:
        if path.suffix.lower() == ".pdf":
            return pypdfium2.PdfDocument(path)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # `PIXELS` is the limit
            return Image.open(path, formats=_FORMATS)
    except (Image.UnidentifiedImageError, pypdfium2.PdfiumError):
        raise NumgradeError(
            f"{path} cannot be opened as a PDF or a picture. Save it as PDF with no password, "
            "or as JPEG, PNG or TIFF. Nothing was changed."
        ) from None


def _grey(path: Path, picture: Image.Image) -> PagePicture:
    if picture.width * picture.height > PIXELS:
        raise _too_large(path)
    picture.draft("L", (_LONGEST_SIDE // 2, _LONGEST_SIDE // 2))  # a JPEG then decodes far sooner
    grey = picture.convert("L")
    grey.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE), Image.Resampling.BOX)
    return PagePicture(np.asarray(grey), picture.mode == "1")


def _rendered(path: Path, page: pypdfium2.PdfPage) -> PagePicture:
    with closing(page):
        pictures = list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
        if any(math.prod(picture.get_px_size()) > PIXELS for picture in pictures):
            raise _too_large(path)
        depths = {picture.get_metadata().bits_per_pixel for picture in pictures}
        bitmap = page.render(scale=_PDF_SIDE / max(page.get_size()), grayscale=True)
        return PagePicture(np.array(bitmap.to_pil().convert("L")), depths == {1})


def _too_large(path: Path) -> NumgradeError:
    return NumgradeError(
        f"{path} holds a picture of over {PIXELS:,} pixels. Scan it at 150 to 300 dpi. "
        "Nothing was changed."
    )
