"""Word-in-Context accuracy."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from tqdm import tqdm

from metasense.store.encoder.machine import usable_cores
from metasense.trainer.data.wic_data import Pair
from metasense.trainer.evaluation.client import Client
from metasense.trainer.evaluation.measures import calibration_error, percent


def wic_scores(
    client: Client, pairs: Sequence[Pair], *, given: bool = True, lang: str | None = None
) -> dict[str, object]:
    """Unless the lemma and part of speech are `given`, the tagger sees only the two spans."""

    def probability(pair: Pair) -> float:
        body: dict[str, object] = {"lang": lang} if lang else {}
        if given:
            body |= {"word": pair.lemma, "lemma": pair.lemma, "pos": pair.pos}
        else:
            one, other = (use.text[use.start : use.end] for use in (pair.first, pair.second))
            body |= {"word": one, "word2": other}
        for number, use in enumerate((pair.first, pair.second), 1):
            body |= {
                f"sentence{number}": use.text,
                f"span{number}": {"start": use.start, "end": use.end},
            }
        return float(client.wic(body)["probability"])

    with ThreadPoolExecutor(usable_cores()) as pool:
        probabilities = np.array(
            list(tqdm(pool.map(probability, pairs), "WiC", len(pairs), mininterval=1))
        )
    same = np.array([pair.same_sense for pair in pairs])
    return {
        "pairs": len(pairs),
        "accuracy": percent((probabilities >= 0.5) == same),
        "calibration error": calibration_error(probabilities, same),
    }
