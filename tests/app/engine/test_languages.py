"""Other languages, with the bundled lexicon and a few published words of each."""

import gc
import hashlib
import importlib.util
import json
import threading
import weakref
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy

import metasense
from metasense.app.engine import languages
from metasense.app.engine.model import engine_of
from metasense.store.format.modern import with_modern_senses
from metasense.store.lang import foreign, morphology
from metasense.store.lang import wordnet_files as files
from metasense.store.lang.wordnets import CORE_LANGUAGES
from metasense.store.senses.bundled import table_rows
from tests.support.processes import Server, file_server, run

MONEY, SHORE, BENCH = "08420278-n", "09213565-n", "02828884-n"
RIVER, EAT, DOG, BIG = "09411430-n", "01168468-v", "02084071-n", "01387319-a"
WORDNETS = {
    "spa": {MONEY: "banco", BENCH: "banco", SHORE: "orilla", RIVER: "río", EAT: "comer"}
    | {BIG: "enorme", "07614500-n": "helado de crema", "06831177-n": "a", "06868986-n": "la"},
    "ita": {DOG: "cane", "06868986-n": "la", "13637613-n": "ma", "14641397-n": "i"},
    "deu": {MONEY: "Bank", BENCH: "Bank", DOG: "Hund"},
    "cmn": {MONEY: "银行", RIVER: "河", BIG: "巨大+的", "05854150-n": "行"},
    "jpn": {EAT: "食べる", DOG: "犬"},
    "arb": {DOG: "كَلْب"},
    "tha": {DOG: "สุนัข", EAT: "กิน"},
    "eus": {DOG: "txakur"},
    "fra": {DOG: "chien"},
    "por": {DOG: "cão"},
    "rus": {DOG: "собака"},
    "ell": {DOG: "σκύλος"},
    "heb": {DOG: "!כֶּלֶב"},
    "ron": {BENCH: "ușă", EAT: "[se] hrăni"},
}


def tab(code):
    lines = [f"{synset}\t{code}:lemma\t{lemma}" for synset, lemma in WORDNETS[code].items()]
    return "\r\n".join([f"\ufeff# Tiny\t{code}\thttps://example.org\tCC0", *lines]).encode()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wordnets")
    for code in WORDNETS:
        (folder / f"wn-{'wikt' if code == 'deu' else 'data'}-{code}.tab").write_bytes(tab(code))
    return folder


@pytest.fixture(scope="module")
def service(folder):
    with Server("--languages", folder, "--preload-languages", "es") as running:
        yield running


def senses(service, text, lang):
    return {
        word["text"]: (word["lemma"], word["sense"]["synset"])
        for word in service.words(text, lang=lang)
        if word["sense"]
    }


@pytest.mark.parametrize(
    ("lang", "text", "wanted"),
    [
        ("es", "Los bancos subieron los intereses.", {"bancos": ("banco", MONEY)}),
        ("spa", "Se sentó en un banco del parque.", {"banco": ("banco", BENCH)}),
        (
            "ES-mx",
            "Vamos a comer helados de crema.",
            {"comer": ("comer", EAT), "helados de crema": ("helado_de_crema", "07614500-n")},
        ),
        ("de", "Die Hunde bellen laut.", {"Hunde": ("Hund", DOG)}),
        ("zh", "我把钱存在银行里。", {"银行": ("银行", MONEY)}),
        ("ja", "犬が肉を食べました。", {"犬": ("犬", DOG), "食べ": ("食べる", EAT)}),
        ("th", "สุนัขกินข้าวทุกวัน", {"สุนัข": ("สุนัข", DOG), "กิน": ("กิน", EAT)}),
        ("ar", "نبح الكلب في الليل.", {"الكلب": ("كَلْب", DOG)}),
    ],
)
def test_raw_text(service, lang, text, wanted):
    assert senses(service, text, lang).items() >= wanted.items()


@pytest.mark.parametrize(
    ("lang", "text", "written", "lemma"),
    [
        ("es", "El gato cazó un ratón.", "ratón", "ratón"),
        ("es", "Volvimos después.", "después", "después"),
        ("es", "La cama no es dura.", "dura", "duro"),
        ("es", "Mi hermano se arrepintió.", "arrepintió", "arrepentirse"),
        ("es", "Quiero comprarlo mañana.", "comprarlo", "comprar"),
        ("it", "Sono andata a casa.", "andata", "andare"),
        ("pt", "As crianças comeram os pães.", "pães", "pão"),
        ("de", "Sie öffnete die Tür.", "öffnete", "öffnen"),
        ("de", "Das ist die Krone des Königs.", "Königs", "König"),
        ("de", "Die Strasse ist lang.", "Strasse", "Straße"),
        ("fr", "Ma soeur mange un oeuf.", "soeur", "sœur"),
        ("ru", "Дети играли с собаками.", "Дети", "ребёнок"),
        ("el", "Ο ΣΚΥΛΟΣ ΠΙΝΕΙ ΝΕΡΟ.", "ΣΚΥΛΟΣ", "σκύλος"),
        ("ro", "Am văzut o uşă veche.", "uşă", "ușă"),
        ("ar", "نَبَحَ الْكَلْبُ فِي اللَّيْلِ.", "الْكَلْبُ", "كَلْب"),
        ("ar", "جاء الرجل وكلبه إلى البيت.", "وكلبه", "كَلْب"),
        ("he", "הכלב נבח כל הלילה.", "הכלב", "כֶּלֶב"),
        ("ja", "家に帰ります。", "帰り", "帰る"),
        ("ja", "毎日勉強する。", "勉強する", "勉強する"),
    ],
)
def test_a_form_is_read_under_its_lemma(service, lang, text, written, lemma):
    assert senses(service, text, lang)[written][0] == lemma


def test_common_senses_win(service):
    found = senses(service, "El gato cazó un ratón.", "es")
    assert (found["gato"][1], found["ratón"][1]) == ("02121620-n", "02330245-n")


def test_a_separable_verb_is_joined(service):
    words = service.words("Ich rufe dich morgen an.", lang="de")
    (verb,) = (word for word in words if word["lemma"] == "anrufen")
    assert verb["spans"] == [{"start": 4, "end": 8}, {"start": 21, "end": 23}]


def test_a_strong_verb_is_found_where_its_form_is_another_word(service):
    assert senses(service, "Sie stand früh auf.", "de")["stand"][0] == "aufstehen"


def test_only_so_many_languages_stay_loaded(folder, monkeypatch):
    monkeypatch.setattr(languages, "_MOST_LOADED", 2)
    loaded = engine_of(metasense.load(model="fast", languages=folder)).languages()
    basque, greek = (weakref.ref(loaded.lexicon(code)) for code in ("eu", "el"))
    assert loaded.lexicon("eu") is basque()
    loaded.lexicon("th")
    gc.collect()
    assert greek() is None
    assert loaded.lexicon("eu") is basque()
    assert loaded.lexicon("el").has("σκύλος")


def test_traditional_chinese_is_cut_into_words(service):
    assert {"學生", "醫院", "買", "電腦"} <= senses(service, "學生在醫院買了電腦。", "zh").keys()


def test_ruby_does_not_part_a_word(service):
    text = "<ruby>学<rt>がっ</rt>校<rt>こう</rt></ruby>に行く。"
    assert "学校" in [lemma for lemma, _ in senses(service, text, "ja").values()]


def test_function_words_get_no_sense_though_the_wordnet_has_their_spelling(service):
    italian = senses(service, "Il cane guarda la porta, ma non vede i gatti.", "it")
    spanish = senses(service, "Ella cruzó la calle hacia el río.", "es")
    assert italian.keys() - {"non"} == {"cane", "guarda", "porta", "vede", "gatti"}
    assert spanish.keys() == {"cruzó", "calle", "río"}


def test_a_text_in_another_language_than_was_named_gets_a_warning(service):
    def warnings(text):
        answer = service.post("/disambiguate", text=text, lang="it").json()
        return [warning["code"] for warning in answer["warnings"]]

    assert warnings("The dog drank water.") == ["wrong_language"]
    assert warnings("Il cane ha bevuto l'acqua.") == []


@pytest.mark.parametrize(
    ("text", "word", "lang", "first"),
    [
        ("The children play outside.", "children", "es", "niño"),
        ("The children play outside.", "children", "de", "Kind"),
        ("It rained yesterday.", "yesterday", "es", "ayer"),
    ],
)
def test_translations_need_no_files_and_come_best_first(fast, text, word, lang, first):
    assert fast.disambiguate(text, [word], translate=lang)[0].sense.translations[0] == first


def test_the_bundled_lexicon_has_a_whole_row_for_each_known_synset(bundled):
    inventory, rows = with_modern_senses(bundled).space.inventory, list(table_rows("lexicon.tsv"))
    synsets = {row[0] for row in rows}
    assert len(synsets) == len(rows) > 10_000
    assert synsets <= set(map(inventory.wordnet_synset, inventory.synset_to_rows))
    assert {len(row) for row in rows} == {1 + len(CORE_LANGUAGES)}


def test_with_no_lemmatiser_a_warning_says_so_and_a_lemma_works(service):
    target = {"start": 0, "end": 8, "lemma": "txakur"}
    answer = service.post(
        "/disambiguate", text="Txakurra lo dago.", targets=[target], lang="eu"
    ).json()
    assert answer["words"][0]["sense"]["key"] == "dog%1:05:00::"
    assert [warning["code"] for warning in answer["warnings"]] == ["no_lemmatiser"]


def test_a_word_that_the_wordnet_lacks_says_so_and_can_be_searched(service):
    # The bundled Spanish lexicon has the word, so the Basque one of this test stands in for it.
    asked = {"text": "El caballo galopa por el campo.", "lang": "eu"}
    (word,) = service.words(targets=[{"word": "caballo"}], **asked)
    assert word["reason_code"] == "not_in_inventory"
    found = service.post("/search", target={"word": "caballo"}, k=30, **asked).json()["neighbours"]
    assert any("horse" in sense["definition"] for sense in found)


def test_translations_are_of_this_use(service):
    def spanish(text):
        return service.words(text, [{"word": "bank"}], translate="es")[0]["sense"]["translations"]

    assert spanish("We moored at the river bank.")[0] == "orilla"
    assert spanish("My bank raised its fees.")[0] == "banco"
    assert "巨大" in service.http.get("/senses/huge.s.01?translate=zh").json()["translations"]
    assert "translations" not in service.http.get("/senses/bank.n.01").json()


def test_a_lemma_s_senses(service):
    found = service.http.get("/senses?lemma=bancos&lang=es").json()["senses"]
    assert {sense["synset"] for sense in found} >= {MONEY, BENCH}


def test_uses_in_two_languages_are_compared(service):
    def probability(spanish):
        body = {"word": "bank", "sentence1": "The bank lent me money.", "sentence2": spanish}
        return service.post("/wic", lang2="es", **body).raise_for_status().json()["probability"]

    assert probability("El banco me prestó dinero.") > 0.5
    assert probability("Se sentó en un banco del parque.") < 0.5


def test_an_unknown_language_is_refused_with_the_known_ones(service):
    response = service.post("/disambiguate", text="nuqneH", lang="tlh")
    assert response.status_code == 422
    assert "es, eu" in response.json()["error"]["message"]


@pytest.mark.parametrize("codes", [{"lang2": "tlh"}, {"lang": "de", "lang2": "tlh"}])
def test_an_unknown_second_language_is_refused_before_the_encoder_loads(codes, folder, monkeypatch):
    monkeypatch.setattr(languages, "start_encoder", lambda *_, **__: pytest.fail("It loaded."))
    model = metasense.load(model="fast", languages=folder)
    with pytest.raises(metasense.InputError, match="no wordnet for the language 'tlh'"):
        model.wic("Bank", "Bank", "Bank", **codes)


def test_info_gives_each_language_s_size_and_licence(service):
    languages = service.http.get("/info").json()["languages"]
    assert languages["th"] == {"lemmas": 2, "senses": 2, "licence": "CC0"}
    assert languages["de"]["licence"] == "Apache-2.0; CC0"


def test_tag_takes_a_language(folder):
    result = run("tag", "-", "--lang", "de", "--languages", folder, stdin="Die Hunde bellen.\n")
    assert DOG in [w["sense"]["synset"] for w in json.loads(result.stdout)["words"] if w["sense"]]


def test_spacy_takes_a_language(folder):
    nlp = spacy.blank("de")
    nlp.add_pipe("metasense", config={"lang": "de", "languages": str(folder)})
    assert nlp("Die Hunde bellen.")[1]._.sense.synset == DOG


def test_without_the_extra_raw_text_is_refused_with_the_remedy(folder, monkeypatch):
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name: None if name == "simplemma" else find_spec(name)
    )
    model = metasense.load(model="fast", languages=folder)
    with pytest.raises(metasense.MetaSenseError, match=r"pip install.*languages"):
        model.disambiguate("Die Hunde bellen.", lang="de")
    assert model.disambiguate("Der Hund bellt.", ["Hund"], lang="de")[0].sense.synset == DOG


def test_english_goes_on_while_the_other_encoder_loads(folder, monkeypatch):
    loading, go_on = threading.Event(), threading.Event()

    def stuck(*_, **__):
        loading.set()
        go_on.wait(120)
        raise metasense.ResourceError("no encoder")

    monkeypatch.setattr(languages, "start_encoder", stuck)
    model = metasense.load(model="fast", languages=folder)
    with ThreadPoolExecutor(1) as pool:
        german = pool.submit(model.disambiguate, "Der Hund bellt.", lang="de")
        assert loading.wait(120)
        assert model.disambiguate("The dog barks.")[0].sense.synset == DOG
        assert not german.done()
        go_on.set()


def test_without_the_extra_there_is_no_lemmatiser(monkeypatch):
    assert foreign.morphology_of("hr").dictionary_forms("gradovi") == ["grad"]
    monkeypatch.setattr(morphology, "is_installed", lambda *_: False)
    assert not foreign.morphology_of("hr").has_lemmatiser


@pytest.mark.parametrize("tampered", [False, True])
def test_a_download_is_checked_and_keeps_its_licence(tampered, tmp_path, monkeypatch):
    name, path = "omw-1.4/mcr/wn-data-spa.tab", tmp_path / "omw.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(name, tab("spa"))
        archive.writestr("omw-1.4/mcr/LICENSE", "CC0")
    monkeypatch.setenv("METASENSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(files, "nltk_folders", list)
    monkeypatch.setattr(files, "_published", lambda: {name: ""})
    monkeypatch.setattr(files, "ARCHIVE_SHA256", hashlib.sha256(path.read_bytes()).hexdigest())
    path.write_bytes(path.read_bytes() + b"x" * tampered)
    with file_server(tmp_path) as url:
        monkeypatch.setattr(files, "ARCHIVE_URL", f"{url}/omw.zip")
        if tampered:
            with pytest.raises(metasense.ResourceError, match=r"nltk.downloader"):
                files.fetch_language("es")
            assert files.find_languages(None) == {}
        else:
            files.fetch_language("es")
            (file,) = files.find_languages(None)["es"]
            assert file.read_bytes() == tab("spa")
            assert file.with_name("LICENSE").read_text() == "CC0"


def test_nltk_s_archive_is_read_in_place(tmp_path, monkeypatch):
    (tmp_path / "corpora").mkdir()
    with zipfile.ZipFile(tmp_path / "corpora" / "omw-1.4.zip", "w") as archive:
        archive.writestr("omw-1.4/mcr/wn-data-eus.tab", tab("eus"))
    monkeypatch.setenv("NLTK_DATA", str(tmp_path))
    assert metasense.load().sense("dog.n.01", translate="eus").translations == ["txakur"]
