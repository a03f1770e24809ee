"""What evaluation asks of a tagger, and a tagger that is a running service."""

import json
import urllib.parse
from typing import Any, Protocol

import urllib3

from metasense.store.errors import InputError, ResourceError, first_line

Json = dict[str, Any]
_TIMEOUT_SECONDS = 600
_MOST_CONNECTIONS = 16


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
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._pool = urllib3.PoolManager(
            headers=headers, maxsize=_MOST_CONNECTIONS, retries=False, timeout=_TIMEOUT_SECONDS
        )

    def send(self, path: str, body: Json | None = None) -> urllib3.BaseHTTPResponse:
        """Threads may share the client. Its connections stay open, as a real client's would."""
        try:
            response = self._pool.request("POST" if body else "GET", self._url + path, json=body)
        except urllib3.exceptions.HTTPError as error:
            raise ResourceError(
                f"No MetaSense answers at {self._url} ({first_line(error)}). Start one."
            ) from error
        if response.status != 200:
            kind = InputError if response.status in (404, 422) else ResourceError
            raise kind(f"{self._url}{path} answered {response.status}: {response.data[:300]!r}")
        return response

    def _ask(self, path: str, body: Json | None = None) -> Any:
        try:
            return self.send(path, body).json()
        except (json.JSONDecodeError, UnicodeDecodeError) as error:
            raise ResourceError(f"{self._url} is not a MetaSense service. Check --url.") from error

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
