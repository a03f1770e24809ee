"""Find an encoder's files: in a folder, in the Hugging Face cache, or on the hub."""

import errno
import json
import logging
from functools import cache
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from metasense.store.errors import NO_ROOM, ResourceError, first_line

logger = logging.getLogger("metasense")
_DISK_FAULTS = {*NO_ROOM, errno.EACCES, errno.EROFS}
_TOO_MANY_REQUESTS = 429


class MissingFileError(ResourceError):
    """The encoder exists, but has no such file."""


class UnreachableError(ResourceError):
    """The hub does not answer."""


class _HubWaits(logging.Handler):
    """Passes on what the hub's client says of a rate limit, since it may wait for minutes."""

    def __init__(self) -> None:
        super().__init__()
        self._is_limited = False

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if self._is_limited:
            logger.warning("The hub limits requests; HF_TOKEN raises the limit. %s", message)
        self._is_limited = message.startswith(f"HTTP Error {_TOO_MANY_REQUESTS}")


@cache
def _report_waits() -> None:
    """Its other retries are not logged: our own error says what matters, once."""
    retries = logging.getLogger("huggingface_hub.utils._http")
    retries.setLevel(min(retries.getEffectiveLevel(), logging.WARNING))
    retries.propagate = False
    retries.addHandler(_HubWaits())


def _is_whole(path: Path) -> bool:
    """A safetensors header gives the file's length, so this reads very little."""
    try:
        if path.suffix == ".json":
            json.loads(path.read_bytes())
        elif path.suffix == ".safetensors":
            with safe_open(path, "np"):
                pass
    except (SafetensorError, ValueError, OSError):
        return False
    return True


def _explained(error: Exception, name: str, revision: str | None, filename: str) -> ResourceError:
    from huggingface_hub import errors as hub_errors

    if getattr(error, "errno", None) in _DISK_FAULTS:
        return ResourceError(
            f"Cannot save {filename} of the encoder {name} ({first_line(error)}). Check the "
            "permissions and free space of the Hugging Face cache, or set HF_HOME."
        )
    # The client wraps the hub's answer in an error about its own cache.
    responses = (getattr(cause, "response", None) for cause in (error, error.__cause__))
    if any(getattr(one, "status_code", None) == _TOO_MANY_REQUESTS for one in responses):
        return UnreachableError(
            f"Cannot fetch {filename} of the encoder {name}: this machine has reached the hub's "
            "rate limit (429). Wait a few minutes, or set HF_TOKEN, which raises the limit."
        )
    match error:
        case hub_errors.GatedRepoError():
            return ResourceError(
                f"The encoder {name} is gated. Accept its terms on its page at huggingface.co, "
                "and set HF_TOKEN to a token of that account."
            )
        case hub_errors.RepositoryNotFoundError() | hub_errors.HFValidationError():
            return ResourceError(
                f"The encoder {name} is neither a folder nor a model on the hub. Check the name, "
                "or set HF_TOKEN if it is private."
            )
        case hub_errors.RevisionNotFoundError():
            return ResourceError(
                f"The encoder {name} has no revision {revision}. Name one of its commits or "
                "branches, or pass a folder that holds it with --encoder."
            )
        case hub_errors.RemoteEntryNotFoundError():
            return _missing(name, filename)
    return UnreachableError(
        f"Cannot fetch {filename} of the encoder {name} ({first_line(error)}). Check the "
        "connection to huggingface.co, or pass a folder that holds it with --encoder."
    )


def _missing(name: str, filename: str) -> MissingFileError:
    return MissingFileError(
        f"The encoder {name} has no {filename}. Choose another, or pass a folder that holds that "
        "file too with --encoder."
    )


def encoder_file(name: str, revision: str | None, filename: str) -> Path:
    """Return a local path. A file that is whole in the cache costs no network request."""
    if Path(name).is_dir():
        if not (path := Path(name, filename)).is_file():
            raise MissingFileError(f"The encoder folder {name} has no {filename}. Copy it there.")
        return path
    # Slow to load, and a reader that carries its encoder never comes here.
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    _report_waits()
    try:
        cached = try_to_load_from_cache(name, filename, revision=revision)
        if cached is None:
            logger.info("Downloading %s of %s (once only)", filename, name)
            cached = hf_hub_download(name, filename, revision=revision)
        if isinstance(cached, str) and not _is_whole(Path(cached)):
            logger.warning("%s of %s is damaged in the cache. Fetching it again.", filename, name)
            cached = hf_hub_download(name, filename, revision=revision, force_download=True)
    except Exception as error:  # The hub's client raises from three HTTP and OS hierarchies.
        raise _explained(error, name, revision, filename) from error
    if not isinstance(cached, str):  # The cache remembers a file's absence too.
        raise _missing(name, filename)
    return Path(cached)


def has_file(name: str, revision: str | None, filename: str) -> bool:
    """Fetches the file if there is one."""
    try:
        encoder_file(name, revision, filename)
    except MissingFileError:
        return False
    return True


def damaged_file(path: Path, error: Exception) -> ResourceError:
    """In the hub's cache `path` is a link, and deleting that would leave the damage."""
    return ResourceError(
        f"The encoder file {path.resolve()} is damaged ({first_line(error)}). "
        "Delete it and fetch it again."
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
