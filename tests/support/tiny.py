"""A miniature WordNet and corpus, written in the real layouts."""

import re
from pathlib import Path

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

# Offset, lexicographer file, type, lemmas, hypernym, gloss.
SYNSETS = [
    (1, 17, "n", ["slope"], None, "raised land"),
    (
        2,
        17,
        "n",
        ["bank", "shore"],
        1,
        'land beside water; "the river bank flooded"; "a muddy bank"',
    ),
    (3, 14, "n", ["firm"], None, "a business"),
    (4, 14, "n", ["bank"], 3, 'a firm that lends money; "the bank lends cash"; "my bank pays"'),
    (5, 17, "n", ["river"], None, "flowing water"),
    (6, 21, "n", ["money", "cash"], None, "what pays"),
    (7, 14, "n", ["savings_bank"], 4, "a bank for savings"),
    (8, 40, "v", ["lend"], None, "give for a time"),
    (9, 35, "v", ["flood"], None, "cover with water"),
    (10, 0, "s", ["muddy(a)"], None, "full of mud"),
    (11, 2, "r", ["soon"], None, "before long"),
]
_TYPES = {"n": (1, "noun"), "v": (2, "verb"), "s": (5, "adj"), "r": (4, "adv")}
RIVER_BANK, MONEY_BANK = "bank%1:17:00::", "bank%1:14:00::"
SENTENCES = [
    [
        ("The", None),
        ("river", "river%1:17:00::"),
        ("bank", RIVER_BANK),
        ("flooded", "flood%2:35:00::"),
        (".", None),
    ],
    [
        ("My", None),
        ("bank", MONEY_BANK),
        ("lends", "lend%2:40:00::"),
        ("money", "money%1:21:00::"),
        (".", None),
    ],
    [("A", None), ("savings bank", "savings_bank%1:14:00::"), (".", None)],
]
#: For the test set: none of these is a sentence of training.
UNSEEN_SENTENCES = [
    [
        ("River", "river%1:17:00::"),
        ("bank", RIVER_BANK),
        ("flooded", "flood%2:35:00::"),
        (".", None),
    ],
    [
        ("Money", "money%1:21:00::"),
        (",", None),
        ("my", None),
        ("bank", MONEY_BANK),
        ("lends", "lend%2:40:00::"),
        (".", None),
    ],
    [
        ("My", None),
        ("muddy", None),
        ("river", "river%1:17:00::"),
        ("bank", RIVER_BANK),
        (".", None),
    ],
]


def write_wordnet(folder: Path, newline="\n"):
    files = {f"data.{pos}": [] for _, pos in _TYPES.values()}
    files |= {f"{pos}.exc": [] for _, pos in _TYPES.values()} | {"index.sense": []}
    files["data.adv"].append("  1 A notice.  ")
    files["verb.exc"].append("lent lend")
    for offset, file, kind, forms, parent, gloss in SYNSETS:
        words = " ".join(f"{form} 0" for form in forms)
        links = f"001 @ {parent:08} n 0000" if parent else "000"
        line = f"{offset:08} {file:02} {kind} {len(forms):02} {words} {links} | {gloss}  "
        files[f"data.{_TYPES[kind][1]}"].append(line)
        for lemma in (form.removesuffix("(a)") for form in forms):
            number = 1 + sum(entry.startswith(f"{lemma}%") for entry in files["index.sense"])
            files["index.sense"].append(
                f"{lemma}%{_TYPES[kind][0]}:{file:02}:00:: {offset:08} {number} 0"
            )
    files["index.sense"].sort()
    folder.mkdir(parents=True)
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines), newline=newline)
    return folder


def write_corpus(folder: Path, name, documents, sentences=SENTENCES):
    xml, gold = ["<corpus>"], []
    for document in range(documents):
        xml.append(f'<text id="d{document}">')
        for number in range(6):
            xml.append("<sentence>")
            for place, (word, key) in enumerate(sentences[(number + document) % 3]):
                if key is None:
                    xml.append(f'<wf lemma="{word.lower()}" pos="DET">{word}</wf>')
                    continue
                gold.append(f"d{document}.s{number}.t{place} {key}")
                lemma, tag = key.split("%")[0], "NOUN" if "%1" in key else "VERB"
                attributes = f'id="{gold[-1].split()[0]}" lemma="{lemma}" pos="{tag}"'
                xml.append(f"<instance {attributes}>{word}</instance>")
            xml.append("</sentence>")
        xml.append("</text>")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.data.xml").write_text("\n".join([*xml, "</corpus>"]))
    (folder / f"{name}.gold.key.txt").write_text("\n".join(gold))


def write_wic(folder: Path):
    for split in ("train", "dev", "test"):
        (folder / split).mkdir(parents=True)
        (folder / split / f"{split}.data.txt").write_text(
            "bank\tN\t2-1\tA muddy bank .\tMy bank lends money .\n"
            "bank\tN\t1-1\tA bank lends .\tMy bank lends money .\n"
        )
        (folder / split / f"{split}.gold.txt").write_text("F\nT\n")


def write_data(folder: Path):
    write_corpus(folder / "semcor", "semcor", 12)
    write_corpus(folder / "wsd", "semeval2007", 1)
    write_corpus(folder / "wsd", "ALL", 2, UNSEEN_SENTENCES)
    write_wic(folder / "wic")
    return folder


def write_vectors(path: Path, vectors):
    path.write_text("".join(f"{key} {' '.join(map(str, row))}\n" for key, row in vectors.items()))
    return path


def save_encoder(folder, model):
    words = sorted(set(re.findall(r"[a-z]+|[.:,]", f"{SYNSETS} {SENTENCES}".lower())))
    vocabulary = {word: at for at, word in enumerate(["[PAD]", "[CLS]", "[SEP]", "[UNK]", *words])}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder
