"""Pictures in a question: plots and the author's own files. Each is named by its digest."""

import base64
import hashlib
from pathlib import Path

from ..limits import MB

PICTURE_BYTES = 1 * MB  # Moodle needs a copy in every variant

_SIGNATURES = {b"\x89PNG\r\n\x1a\n": "png", b"\xff\xd8\xff": "jpg"}
_TYPES = {"svg": "image/svg+xml", "png": "image/png", "jpg": "image/jpeg"}


def picture_name(data: bytes, suffix: str) -> str:
    """Return a name that tells nothing of a picture, as a file's own name might."""
    return f"plot-{int(hashlib.sha256(data).hexdigest()[:14], 16)}.{suffix}"


def read_picture(path: Path) -> tuple[str, str]:
    """Return a file's name and content for `Item.plots`, or raise `ValueError` with the cause."""
    if path.stat().st_size > PICTURE_BYTES:
        raise ValueError(f"{path.name} is larger than {PICTURE_BYTES // MB} MB; scale it down")
    data = path.read_bytes()
    for signature, suffix in _SIGNATURES.items():
        if data.startswith(signature):
            return picture_name(data, suffix), base64.b64encode(data).decode()
    if path.suffix.lower() != ".svg" or b"<svg" not in data:
        raise ValueError(f"{path.name} is not a PNG, JPEG or SVG picture")
    return picture_name(data, "svg"), data.decode("utf-8-sig")


def picture_bytes(name: str, content: str) -> bytes:
    """Return one of `Item.plots` as a file."""
    return content.encode() if name.endswith(".svg") else base64.b64decode(content)


def data_address(name: str, content: str) -> str:
    """Return one of `Item.plots` as an address that needs no network."""
    return data_url(_TYPES[name[-3:]], picture_bytes(name, content))


def data_url(kind: str, content: bytes) -> str:
    """Return an address that holds a file of the MIME type `kind`."""
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
