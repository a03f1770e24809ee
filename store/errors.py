"""Errors whose message is meant for the user: one line with the cause and the next step."""

import errno
import importlib.util

#: What writing to a full disk raises.
NO_ROOM = frozenset({errno.ENOSPC, errno.EDQUOT, errno.EFBIG})


class MetaSenseError(Exception):
    """Base of every error that MetaSense raises on purpose."""


class InputError(MetaSenseError, ValueError):
    """A text, span or option cannot be answered as it was given."""


class NoEncoderError(InputError):
    """The store cannot read text."""


class UnknownSenseError(MetaSenseError, LookupError):
    """No sense has this key or name."""


class StoreError(MetaSenseError):
    """A store is missing, damaged, or does not fit its encoder."""


class ResourceError(MetaSenseError):
    """An encoder, corpus, recipe or WordNet cannot be found, fetched or read."""


def first_line(error: BaseException) -> str:
    """Shorten a library's error, which may run to many lines, for use inside one of ours."""
    lines = str(error).strip().splitlines()
    return lines[0][:200].rstrip(".") if lines else type(error).__name__


def require_extra(extra: str, purpose: str, *packages: str) -> None:
    for package in packages:
        if importlib.util.find_spec(package) is None:
            raise ResourceError(
                f"{purpose} needs {package}. Install MetaSense with its `{extra}` extra: "
                f'pip install ".[{extra}]" in a clone.'
            )


def require_training_extra(purpose: str) -> None:
    require_extra("train", purpose, "torch", "transformers", "scipy", "matplotlib")
