"""What the routes of one running service share."""

from fastapi import Request

from metasense.app.engine.model import Model, engine_of
from metasense.app.http.admission import Admission
from metasense.app.http.live_store import LiveStore
from metasense.app.http.metrics import Metrics
from metasense.app.http.settings import Settings
from metasense.store.errors import InputError
from metasense.store.pipeline.request import Request as TextRequest


class Service:
    def __init__(self, live: LiveStore, settings: Settings) -> None:
        self.live = live
        self.settings = settings
        self.admission = Admission(
            settings.limits.max_queue, engine_of(self.model).threads, self._answer_together
        )
        self.metrics = Metrics(self.admission, live)

    @property
    def model(self) -> Model:
        return self.live.current.model

    def _answer_together(self, requests: list[TextRequest]) -> list[bytes | Exception]:
        answers = engine_of(self.model).answer(requests)
        return [one if isinstance(one, Exception) else one.json() for one in answers]

    def check_count(self, name: str, count: int) -> None:
        if count > (limit := self.settings.limits.max_k):
            raise InputError(f"{name} is {count}, past the limit of {limit}. Ask for fewer.")


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
