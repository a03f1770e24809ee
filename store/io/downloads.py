"""Download a file once, and keep it only if it is the file that we expect."""

import http.client
import logging
import shutil
import urllib.request
from collections.abc import Sequence
from pathlib import Path

from metasense.store.errors import ResourceError, first_line
from metasense.store.io.files import replacing, sha256

logger = logging.getLogger("metasense")
_TIMEOUT_SECONDS = 20


def download(url: str, target: Path, accepted_sha256: Sequence[str] | None) -> Path:
    """With no hash to check, the caller must check the content in some other way."""
    if target.is_file() and (accepted_sha256 is None or sha256(target) in accepted_sha256):
        return target
    logger.info("Downloading %s", url)
    with replacing(target) as partial, partial.open("wb") as file:
        try:
            with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
                shutil.copyfileobj(response, file)
                if getattr(response, "length", None):
                    raise http.client.IncompleteRead(b"", response.length)
        except (OSError, http.client.HTTPException) as error:
            raise ResourceError(f"Cannot download {url} ({first_line(error)}).") from error
        file.flush()
        if accepted_sha256 is not None and sha256(partial) not in accepted_sha256:
            raise ResourceError(f"{url} is not the file that we expect: its SHA-256 differs.")
    return target
