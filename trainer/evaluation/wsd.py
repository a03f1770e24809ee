"""Word sense disambiguation, with whole documents sent as text."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from metasense.store.io.raganato import CorpusToken, Document
from metasense.store.senses.inventory import PARTS_OF_SPEECH, Inventory, parse_pos
from metasense.store.senses.meanings import meaning_of
from metasense.trainer.evaluation.client import Client, Json
from metasense.trainer.evaluation.measures import calibration_error, percent
from metasense.trainer.evaluation.tables import Table

GIVEN, SPANS, RAW = "lemma and part of speech given", "only spans given", "raw text"
SET_NAMES = {
    "senseval2": "SE2",
    "senseval3": "SE3",
    "semeval2007": "SE07",
    "semeval2013": "SE13",
    "semeval2015": "SE15",
}
_THRESHOLDS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


@dataclass(frozen=True)
class Answers:
    """One entry for each gold word. One that got no sense is wrong, with confidence NaN."""

    correct: np.ndarray
    confidence: np.ndarray
    #: The same two, for the answers' meanings.
    correct_meaning: np.ndarray
    meaning_confidence: np.ndarray


def request_body(document: Document, mode: str) -> Json:
    if mode == RAW:
        return {"text": document.text, "top_k": 1}
    targets = [
        {"start": t.start, "end": t.end}
        | ({"lemma": t.lemma, "pos": t.tag} if mode == GIVEN else {})
        for t in document.tagged
    ]
    return {"text": document.text, "targets": targets, "top_k": 1}


def ask(client: Client, documents: Sequence[Document], mode: str) -> Answers:
    rows = []
    for document in tqdm(documents, f"Tagging ({mode})"):
        senses = {
            (w["start"], w["end"]): w["sense"]
            for w in client.disambiguate(request_body(document, mode))
        }
        for token in document.tagged:
            sense = senses.get((token.start, token.end))
            if sense is None:
                rows.append((False, np.nan, False, np.nan))
            else:
                by_sense = sense["key"] in token.keys, sense["confidence"]
                by_meaning = (
                    sense["meaning"] in map(meaning_of, token.keys),
                    sense["meaning_confidence"],
                )
                rows.append((*by_sense, *by_meaning))
    return Answers(*map(np.array, zip(*rows, strict=True)))


def _meaning_tables(
    name: str, tokens: Sequence[CorpusToken], answers: dict[str, Answers], inventory: Inventory
) -> dict[str, Table]:
    """Coarser groups flatter any score, so their number and the baseline stand beside it."""
    words = [inventory.senses(token.lemma, parse_pos(token.tag)) for token in tokens]
    firsts = (
        any(meaning_of(inventory.keys[row]) in map(meaning_of, token.keys) for row in rows[:1])
        for token, rows in zip(tokens, words, strict=True)
    )
    table: dict[str, dict[str, object]] = {
        "WordNet's first sense": {name: percent(np.array(list(firsts)))}
    }
    for mode, given in answers.items():
        answered = ~np.isnan(given.meaning_confidence)
        confidence, right = given.meaning_confidence[answered], given.correct_meaning[answered]
        table[mode] = {
            name: percent(given.correct_meaning),
            "% of answers under 0.5": percent(confidence < 0.5),
            "calibration error": calibration_error(confidence, right),
            "≥ 0.9": f"{percent(right[confidence >= 0.9])} / "
            f"{percent(given.meaning_confidence >= 0.9)}",
        }
    distinct = {row for rows in words if len(rows) > 1 for row in rows}
    counts = {
        "senses": len(distinct),
        "meanings": len({meaning_of(inventory.keys[row]) for row in distinct}),
    }
    return {"F1 by meaning": table, "Groups": {f"the ambiguous words of {name}": counts}}


def first_sense(inventory: Inventory, tokens: Iterable[CorpusToken]) -> np.ndarray:
    """Whether WordNet's first sense is right for each word."""
    firsts = ((t, inventory.senses(t.lemma, parse_pos(t.tag))[:1]) for t in tokens)
    return np.array(
        [any(inventory.keys[row] in token.keys for row in rows) for token, rows in firsts]
    )


def by_set(ids: Sequence[str], correct: np.ndarray, whole: str = "ALL") -> dict[str, float | None]:
    """ALL's ids start with the name of their set."""
    sets = np.array([instance.partition(".")[0] for instance in ids])
    parts = {
        short: percent(correct[sets == name]) for name, short in SET_NAMES.items() if name in sets
    }
    return parts | {whole: percent(correct)}


def wsd_tables(
    client: Client,
    name: str,
    documents: Sequence[Document],
    inventory: Inventory,
    seen: Collection[str],
) -> dict[str, Table]:
    tokens = [token for document in documents for token in document.tagged]
    ids, baseline = [token.id for token in tokens], first_sense(inventory, tokens)
    answers = {mode: ask(client, documents, mode) for mode in (GIVEN, SPANS, RAW)}
    correct = {"WordNet's first sense": baseline} | {mode: a.correct for mode, a in answers.items()}
    parts = np.array([parse_pos(token.tag) for token in tokens])
    slices: dict[str, np.ndarray] = {pos: parts == pos for pos in PARTS_OF_SPEECH}
    slices["not the first sense"] = ~baseline
    slices["not in SemCor"] = np.array([not any(key in seen for key in t.keys) for t in tokens])
    confidence: dict[str, dict[str, object]] = {}
    for mode, given in answers.items():
        answered = ~np.isnan(given.confidence)
        row = confidence[mode] = {}
        row["calibration error"] = calibration_error(
            given.confidence[answered], given.correct[answered]
        )
        for threshold in _THRESHOLDS:
            kept = given.confidence >= threshold
            row[f"≥ {threshold}"] = f"{percent(given.correct[kept])} / {percent(kept)}"
    return {
        "F1": {system: by_set(ids, right, name) for system, right in correct.items()},
        f"F1 on slices of {name}": {
            "words": {label: int(chosen.sum()) for label, chosen in slices.items()},
            **{
                system: {label: percent(right[chosen]) for label, chosen in slices.items()}
                for system, right in correct.items()
            },
        },
        "Precision / coverage by confidence": confidence,
        **_meaning_tables(name, tokens, answers, inventory),
    }
