"""A bucket of S3, Google Cloud Storage or Azure, through obstore, which pages and retries."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from obstore.exceptions import BaseError, PermissionDeniedError, UnauthenticatedError
from obstore.store import from_url

from ...core.errors import TruegreenError

_PREFIXES = {"s3": "AWS", "gs": "GOOGLE", "az": "AZURE"}


class Bucket:
    def __init__(self, address: str) -> None:
        self.address = address
        self._prefix = _PREFIXES[address[:2]]
        self._variables = f"the {self._prefix}_* variables"
        try:
            self._store = from_url(
                address,
                # obstore's own limits would keep a job waiting for three minutes.
                retry_config={
                    "max_retries": 7,
                    "retry_timeout": timedelta(seconds=20),
                    "backoff": {"max_backoff": timedelta(seconds=3)},
                },
            )
        except (BaseError, ValueError, OSError):
            raise self._error(f"a setting is missing or invalid; check it and {self._variables}") from None

    def folders(self) -> list[str]:
        with self._explained("list"):
            return list(self._store.list_with_delimiter()["common_prefixes"])

    def sizes(self, folder: str) -> dict[str, int]:
        with self._explained("list"):
            return {each["path"]: each["size"] for each in self._store.list(folder).collect()}

    def read(self, name: str, start: int, end: int) -> bytes:
        with self._explained("read"):
            return bytes(self._store.get_range(name, start=start, end=end))

    def write(self, name: str, source: Path) -> None:
        # No condition is needed: whoever else writes this name writes the same bytes.
        with self._explained("write"):
            self._store.put(name, source, max_concurrency=4)

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError), self._explained("delete"):
            self._store.delete(name)

    def delete_drafts(self, folder: str) -> None:
        """Do nothing: a bucket does not list unfinished uploads."""

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        """Put an error in our own words. obstore's quote requests and answers, which may hold credentials."""
        try:
            yield
        except (BaseError, ValueError, OSError) as error:
            if isinstance(error, FileNotFoundError) and action in ("read", "delete"):
                raise FileNotFoundError from None
            raise self._error(self._cause(error, action)) from None

    def _cause(self, error: Exception, action: str) -> str:
        text = str(error)
        status = found[1] if (found := re.search(r"status code: (\d{3})", text)) else ""
        codes = [f"HTTP {status}"] if status else []
        codes += re.findall(r"<Code>([A-Za-z]{1,60})</Code>", text)[:1]
        answer = f" ({', '.join(codes)})" if codes else ""
        if isinstance(error, PermissionDeniedError | UnauthenticatedError) or status in ("401", "403"):
            return f"the credentials were refused, or may not {action} there{answer}; check {self._variables}"
        if isinstance(error, FileNotFoundError) or status == "404":
            return f"there is no such bucket{answer}; make it first"
        if "redirect" in text.lower():
            return f"the bucket is in another region; set it in {self._variables}"
        if status:
            return f"the service failed to {action}{answer}; try again later, or check {self._variables}"
        if "BadScheme" in text:
            return f"the endpoint is not https; to allow that, set {self._prefix}_ALLOW_HTTP=true"
        if re.search(r"/latest/api/token|computeMetadata|/metadata/identity", text):
            return f"no credentials were found; set them in {self._variables}"
        return (
            f"it cannot be reached, or its answer is not understood; check the network and {self._variables}"
        )

    def _error(self, cause: str) -> TruegreenError:
        return TruegreenError(f"cannot sync with {self.address}: {cause}")
