"""Bounds what a zstd stream expands to. Anki's decompression has no limit of its own.

Anki's streams do not declare their size, so this adds up their block headers (RFC 8878).
"""

from typing import IO

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_RAW, _REPEATED_BYTE = 0, 1  # the kinds of block whose header gives their expanded size
_LARGEST_BLOCK = 128 * 1024


def may_expand_beyond(stream: IO[bytes], limit: int) -> bool:
    """Raises `ValueError` if the stream is cut short or is not zstd."""
    total = 0
    while magic := stream.read(len(ZSTD_MAGIC)):
        if magic != ZSTD_MAGIC:
            raise ValueError("not a zstd frame")
        flags = _number(stream, 1)
        single_segment = flags >> 5 & 1
        has_checksum = flags >> 2 & 1
        dictionary_bytes = (0, 1, 2, 4)[flags & 3]
        content_size_bytes = (single_segment, 2, 4, 8)[flags >> 6]
        _read(stream, (not single_segment) + dictionary_bytes + content_size_bytes)
        is_last = 0
        while not is_last:
            header = _number(stream, 3)
            is_last = header & 1
            kind = header >> 1 & 3
            size = header >> 3
            _read(stream, 1 if kind == _REPEATED_BYTE else size)
            total += size if kind in (_RAW, _REPEATED_BYTE) else _LARGEST_BLOCK
            if total > limit:
                return True
        _read(stream, 4 * has_checksum)
    return False


def _number(stream: IO[bytes], length: int) -> int:
    return int.from_bytes(_read(stream, length), "little")


def _read(stream: IO[bytes], length: int) -> bytes:
    if len(content := stream.read(length)) < length:
        raise ValueError("the stream is cut short")
    return content
