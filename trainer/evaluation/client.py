"""What evaluation asks of a tagger, and a tagger that is a running service."""

import json
import urllib.error
import urllib.parse
import urllib.request
from typing import Any, Protocol

from metasense.store.errors import InputError, ResourceError, first_line

Json = dict[str, Any]
_TIMEOUT_SECONDS = 600


class Client(Protocol):
    """Bodies and answers are those of the routes."""

    def disambiguate(self, body: Json) -> list[Json]: ...
    def wic(self, body: Json) -> Json: ...
    def sense(self, key: str) -> Json: ...
    def neighbours(self, key: str) -> list[Json]:
        """The ten nearest outside the sense's own synset."""
        ...


class HttpClient:
    def __init__(self, url: str, api_key: str | None = None) -> None:
        self._url = url.rstrip("/")
        self._headers = {"Content-Type": "application/json"}
        if api_key:
            self._headers["Authorization"] = f"Bearer {api_key}"

    def _ask(self, path: str, body: Json | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        try:
            request = urllib.request.Request(self._url + path, data, self._headers)
            with urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            kind = InputError if error.code in (404, 422) else ResourceError
            raise kind(f"{self._url}{path} answered {error.code}: {error.read(300)!r}") from error
        except (OSError, ValueError) as error:
            raise ResourceError(
                f"No MetaSense answers at {self._url} ({first_line(error)}). Start one."
            ) from error

    def disambiguate(self, body: Json) -> list[Json]:
        return list(self._ask("/disambiguate", body)["words"])

    def wic(self, body: Json) -> Json:
        return dict(self._ask("/wic", body))

    def neighbours(self, key: str) -> list[Json]:
        quoted = urllib.parse.quote(key, safe="")
        return list(self._ask(f"/senses/{quoted}/neighbours?exclude=synset")["neighbours"])

    def sense(self, key: str) -> Json:
        return dict(self._ask(f"/senses/{urllib.parse.quote(key, safe='')}"))


class WithoutModernSenses:
    def __init__(self, client: Client) -> None:
        self._client = client

    def disambiguate(self, body: Json) -> list[Json]:
        return self._client.disambiguate(body | {"modern": False})

    def wic(self, body: Json) -> Json:
        return self._client.wic(body | {"modern": False})

    def neighbours(self, key: str) -> list[Json]:
        return self._client.neighbours(key)

    def sense(self, key: str) -> Json:
        return self._client.sense(key)
