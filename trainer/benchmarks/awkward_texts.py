"""Time the service on awkward texts, at the longest that it takes and at a tenth of that."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import cycle, islice, pairwise

from tqdm import tqdm

from metasense.trainer.benchmarks.service import Service, running_service
from metasense.trainer.data.datasets import Datasets
from metasense.trainer.evaluation.client import Json
from metasense.trainer.evaluation.tables import Table

_LONGEST_TEXT = 200_000
_HEALTH_EVERY_SECONDS = 0.02
_CHARACTERS_FOR_A_TARGET = 100
#: Each is repeated to fill a text that starts with the word "bank".
_REPEATED = {
    "asterisks": "*",
    "backticks": "`",
    "spaces": " ",
    "line breaks": "\n",
    "full stops": ". ",
    "quotation marks": '"',
    "open brackets": "[[",
    "open tags": "<a ",
    "open comments": "<!--",
    "entities": "&amp;",
    "backslashes": "{\\",
    "hyphens": "a-",
    "underscores": "a_",
    "one long word": "a",
    "capitals": "AB ",
    "digits": "7",
    "a table of numbers": "12 3.5 407 | ",
    "a table with words": "rate 12 3.5 407 8.25 19 60\n",
    "emoji": "😀",
    "emoji between words": "bank 😀😀😀😀😀 ",
    "Chinese": "河岸被水淹了，",
    "unknown words": "xqzv wkjh ",
    "base64": "aGVsbG8/d29y+bGQx",
    "one-word sentences": "Go. ",
    "one ambiguous word": "break ",
    "phrasal verbs": "give it up ",
}


def _filled(pattern: str) -> Callable[[int], Json]:
    return lambda size: {"text": "bank " + "".join(islice(cycle(pattern), size - 5))}


def _with_targets(prose: str) -> Json:
    """The targets are pairs of words from the text, few of which are lemmas."""
    pairs = (f"{one} {two}" for one, two in pairwise(prose.split()[:-1]) if (one + two).isalpha())
    words = list(dict.fromkeys(pairs))[: len(prose) // _CHARACTERS_FOR_A_TARGET]
    return {"text": prose, "targets": [{"word": word} for word in words]}


def _time(service: Service, pool: ThreadPoolExecutor, body: Json) -> tuple[float, float]:
    """Return the seconds that the text takes, and the longest that /health takes meanwhile."""
    reply, slowest = pool.submit(service.ask, "/disambiguate", body | {"top_k": 1}), 0.0
    while not wait([reply], _HEALTH_EVERY_SECONDS).done:
        slowest = max(slowest, service.ask("/health").seconds)
    return reply.result().seconds, slowest


def bench_awkward_texts(datasets: Datasets, flags: Sequence[str]) -> dict[str, Table]:
    prose = "\n\n".join(document.text for document in datasets.corpus("semcor").read()[:40])
    texts: dict[str, Callable[[int], Json]] = {
        "prose": lambda size: {"text": prose[:size]},
        "two-word targets": lambda size: _with_targets(prose[:size]),
        **{name: _filled(pattern) for name, pattern in _REPEATED.items()},
    }
    table: dict[str, dict[str, object]] = {}
    for_prose = 0.0
    with running_service(flags) as service, ThreadPoolExecutor(1) as pool:
        for name, make in tqdm(texts.items(), "Timing", mininterval=1):
            short, _ = _time(service, pool, make(_LONGEST_TEXT // 10))
            long, health = _time(service, pool, make(_LONGEST_TEXT))
            for_prose = for_prose or long
            table[name] = {
                "seconds for a tenth": round(short, 2),
                "seconds": round(long, 2),
                "growth": round(long / short, 1),
                "against prose": round(long / for_prose, 2),
                "slowest /health, ms": round(1000 * health),
            }
    return {f"{_LONGEST_TEXT:,} characters": table}
