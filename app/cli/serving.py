"""`metasense serve`."""

import argparse
import os
from dataclasses import fields, replace

from metasense.app.cli.arguments import NewCommand, add_model_flags, count, model_options
from metasense.app.http.settings import Limits, Settings

_DEFAULT_PORT = 8000


def _serve(flags: argparse.Namespace) -> None:
    from metasense.app.http.server import serve

    limits = Limits(**{limit.name: getattr(flags, limit.name) for limit in fields(Limits)})
    origins = tuple((flags.cors_origins or "").replace(",", " ").split())
    ready = tuple((flags.preload_languages or "").replace(",", " ").split())
    options = replace(model_options(flags), ready_languages=ready)
    serve(options, Settings(limits, flags.api_key, origins), flags.host, flags.port, flags.workers)


def _port(value: str) -> int:
    """Kubernetes sets METASENSE_PORT=tcp://... for a Service of our name. That is not our port."""
    if "://" in value and value == os.environ.get("METASENSE_PORT"):
        return _DEFAULT_PORT
    if not value.strip().isdecimal():
        raise argparse.ArgumentTypeError(f"{value!r} is not a port's number")
    return int(value)


def add_commands(command: NewCommand) -> None:
    serve = command("serve", "Start the HTTP service.")
    serve.set_defaults(run=_serve)
    serve.flag("host", "the address to listen on", default="127.0.0.1")
    serve.flag("port", "the port to listen on", type=_port, default=_DEFAULT_PORT)
    add_model_flags(serve)
    serve.flag("workers", "processes that share the port", type=count, default=1, metavar="N")
    serve.flag("preload-languages", "load these at the start, between commas", metavar="CODES")
    serve.flag("api-key", "ask callers for this bearer key", metavar="KEY")
    serve.flag(
        "cors-origins", "origins that browsers may call from, between commas", metavar="URLS"
    )
    for limit in fields(Limits):
        name = limit.name.replace("_", "-")
        serve.flag(name, limit.metadata["help"], type=count, default=limit.default, metavar="N")
