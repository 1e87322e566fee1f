"""Frames to bytes and back."""

import re
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from litepqc.protocol.table import HEADER, MAX_PAYLOAD, REQUEST_MAGIC, RESPONSE_MAGIC, VERSION

_CRC_BYTES = 4
MAX_FRAME = HEADER.size + MAX_PAYLOAD + _CRC_BYTES

_TEXT_LINE = re.compile(rb"([ -~]{8,200})\r?\n")


class Frame(NamedTuple):
    code: int
    session: int
    sequence: int
    payload: bytes | None = b""  # None: the header arrived intact and the payload did not.
    version: int = VERSION


def _crc(data: bytes, start: int = 0) -> bytes:
    return zlib.crc32(data, start).to_bytes(_CRC_BYTES, "little")


def _body_size(length: int) -> int:
    """A payload is padded to whole words and followed by a CRC; an empty one has neither."""
    return length and length + -length % 4 + _CRC_BYTES


def encode(frame: Frame, magic: int = REQUEST_MAGIC) -> bytes:
    payload = frame.payload or b""
    fields = HEADER.pack(
        magic=magic,
        version=frame.version,
        code=frame.code,
        session=frame.session,
        sequence=frame.sequence,
        length=len(payload),
    )[:-_CRC_BYTES]
    header = fields + _crc(fields)
    if not payload:
        return header
    padded = payload + bytes(-len(payload) % 4)
    return header + padded + _crc(padded, zlib.crc32(fields))


class Decoder:
    """Finds frames in a stream that may have lost, gained or changed bytes."""

    def __init__(self, magic: int = RESPONSE_MAGIC) -> None:
        self._magic = magic.to_bytes(2, "little")
        self._buffer = b""
        self._skipped = b""

    def last_text(self) -> str | None:
        """The latest line of plain text between frames, such as a trap's message."""
        lines = _TEXT_LINE.findall(self._skipped + self._buffer)
        return lines[-1].decode().strip() if lines else None

    def _headers(self, start: int) -> Iterator[tuple[int, dict[str, Any]]]:
        while 0 <= (at := self._buffer.find(self._magic, start)) <= len(self._buffer) - HEADER.size:
            header = self._buffer[at : at + HEADER.size]
            if header[-_CRC_BYTES:] == _crc(header[:-_CRC_BYTES]):
                yield at, HEADER.unpack(header)
            start = at + 1

    def _skip(self, count: int) -> None:
        self._skipped = (self._skipped + self._buffer[:count])[-1024:]
        self._buffer = self._buffer[count:]

    def feed(self, data: bytes) -> list[Frame]:
        """The frames that `data` completes, or shows to be damaged."""
        self._buffer += data
        frames: list[Frame] = []
        while found := next(self._headers(0), None):
            at, header = found
            self._skip(at)
            end = HEADER.size + _body_size(header["length"])
            payload = self._buffer[HEADER.size :][: header["length"]]
            frame = Frame(
                header["code"], header["session"], header["sequence"], payload, header["version"]
            )
            if len(self._buffer) < end:
                # A later header inside the unfinished payload means that the frame was cut off.
                if not next(self._headers(HEADER.size), None):
                    return frames
            elif self._buffer[:end] == encode(frame, header["magic"]):
                frames.append(frame)
                self._buffer, self._skipped = self._buffer[end:], b""
                continue
            frames.append(frame._replace(payload=None))
            self._buffer = self._buffer[HEADER.size :]
        self._skip(max(0, len(self._buffer) - HEADER.size + 1))
        return frames
