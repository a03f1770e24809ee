"""Prometheus metrics. Labels hold route templates, never what a user sent."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Metric, ProcessCollector

from metasense.app.http.admission import Admission
from metasense.app.http.live_store import LiveStore

_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)


class Metrics:
    def __init__(self, admission: Admission, live: LiveStore) -> None:
        self.registry = registry = CollectorRegistry()
        #: Each of several workers counts for itself, and labels its series with this.
        self.worker: str | None = None
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "metasense_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self._seconds = Histogram(
            "metasense_request_seconds",
            "Time to answer.",
            ["route"],
            buckets=_SECONDS,
            registry=registry,
        )
        queue = Gauge("metasense_queue", "Requests at the encoder or waiting.", registry=registry)
        queue.set_function(lambda: admission.occupied)
        refused = Gauge("metasense_stores_refused", "New stores refused.", registry=registry)
        refused.set_function(lambda: live.refusals)

    def collect(self) -> Iterator[Metric]:
        for metric in self.registry.collect():
            if self.worker:
                own = {"worker": self.worker}
                metric.samples = [s._replace(labels=s.labels | own) for s in metric.samples]
            yield metric

    def record(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)
