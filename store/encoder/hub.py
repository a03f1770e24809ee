"""Find an encoder's files: in a folder, in the Hugging Face cache, or on the hub."""

import errno
import json
import logging
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from metasense.store.errors import ResourceError, first_line

logger = logging.getLogger("metasense")
_DISK_FAULTS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES, errno.EROFS}


def encoder_file(name: str, revision: str | None, filename: str) -> Path:
    """Return a local path. A file that is already cached costs no network request."""
    if Path(name).is_dir():
        if not (path := Path(name, filename)).is_file():
            raise ResourceError(f"The encoder folder {name} has no {filename}. Copy it there.")
        return path
    try:
        cached = try_to_load_from_cache(name, filename, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        logger.info("Downloading %s of %s (once only)", filename, name)
        return Path(hf_hub_download(name, filename, revision=revision))
    except Exception as error:  # The hub's client raises from three HTTP and OS hierarchies.
        if getattr(error, "errno", None) in _DISK_FAULTS:
            raise ResourceError(
                f"Cannot save {filename} of the encoder {name} ({first_line(error)}). Check the "
                "permissions and free space of the Hugging Face cache, or set HF_HOME."
            ) from error
        raise ResourceError(
            f"Cannot fetch {filename} of the encoder {name} ({first_line(error)}). Check the name "
            "and the connection to huggingface.co, or pass a folder that holds it with --encoder."
        ) from error


def damaged_file(path: Path, error: Exception) -> ResourceError:
    return ResourceError(
        f"The encoder file {path} is damaged ({first_line(error)}). Delete it and fetch it again."
    )


def encoder_config(name: str, revision: str | None) -> dict[str, Any]:
    path = encoder_file(name, revision, "config.json")
    try:
        return dict(json.loads(path.read_bytes()))
    except ValueError as error:
        raise damaged_file(path, error) from error


def pinned_revision(name: str, revision: str | None) -> str | None:
    """The commit that `revision` stands for now, or None for a folder."""
    if Path(name).is_dir():
        return None
    return encoder_file(name, revision, "config.json").parent.name


def weights_version(name: str, revision: str | None) -> str:
    """The commit of a hub's model; for a folder, its files' sizes and times."""
    if commit := pinned_revision(name, revision):
        return commit
    stats = [path.stat() for path in sorted(Path(name).iterdir())]
    return str([(stat.st_size, stat.st_mtime_ns) for stat in stats])
