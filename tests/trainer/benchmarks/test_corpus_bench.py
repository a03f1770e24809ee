"""`metasense bench-corpus`, on a miniature store."""

import json

from metasense.app.cli import main


def test_the_corpus_benchmark_counts_its_words_and_resumes(world, tmp_path, capsys):
    store, text = tmp_path / "s.h5", tmp_path / "text.txt"
    assert main(["train", str(world.recipe), *world.flags, "--out", str(store)]) == 0
    text.write_text("My bank lends money.\n")
    flags = ["--store", str(store), "--wordnet", str(world.places.wordnet), "--text", str(text)]
    capsys.readouterr()
    assert main(["bench-corpus", "--words", "12000", "--json", *flags]) == 0
    tables = json.loads(capsys.readouterr().out)
    assert {name: row["words"] for name, row in tables["corpus job"].items()} == {
        f"{command}, {size}": words
        for command in ("tag", "find", "count")
        for size, words in [("tenth", 1200), ("whole", 12000)]
    }
    assert tables["resuming"]["tag, tenth"] == {"kills": 3, "same bytes": True}
