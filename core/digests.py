"""Names made from content, so that they do not depend on the order of ingestion."""

from hashlib import blake2b


def _digest(pieces: tuple[object, ...], size: int) -> bytes:
    return blake2b("\0".join(map(str, pieces)).encode(errors="surrogatepass"), digest_size=size).digest()


def number_for(*pieces: object) -> int:
    """A key for joins, which fits a BIGINT."""
    return int.from_bytes(_digest(pieces, 8), signed=True)


def name_for(*pieces: object) -> str:
    """An id that people read and type."""
    return _digest(pieces, 8).hex()
