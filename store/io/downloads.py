"""Download a file once, and keep it only if it is the file that we expect."""

import logging
from pathlib import Path

from metasense.store.errors import ResourceError, first_line

logger = logging.getLogger("metasense")
_TIMEOUT_SECONDS = 20


def download(url: str, target: Path, sha256: str | None) -> Path:
    """With no hash to check, the caller must check the content in some other way."""
    # Slow to load, and most starts download nothing.
    import pooch  # type: ignore[import-untyped]

    pooch.get_logger().setLevel(logging.WARNING)
    if not target.is_file():
        logger.info("Downloading %s", url)
    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS, chunk_size=2**16)
    try:
        pooch.retrieve(url, sha256, target.name, target.parent, downloader=downloader)
    except OSError as error:
        raise ResourceError(f"Cannot download {url} ({first_line(error)}).") from error
    except ValueError as error:
        raise ResourceError(
            f"{url} is not the file that we expect: its SHA-256 differs."
        ) from error
    return target
