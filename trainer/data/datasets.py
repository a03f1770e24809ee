"""Find SemCor, the WSD test sets and WiC in a data folder, or fetch them."""

import logging
import zipfile
from dataclasses import dataclass
from pathlib import Path

from metasense.store.errors import ResourceError, first_line
from metasense.store.io.archives import PACKED_SUFFIXES
from metasense.store.io.downloads import download
from metasense.store.io.files import cache_folder, replacing, sha256
from metasense.store.io.raganato import Document
from metasense.store.io.text_files import read_lines
from metasense.trainer.data.corpus import read_corpus, read_gold

logger = logging.getLogger("metasense")
FRAMEWORK_URL = "http://lcl.uniroma1.it/wsdeval/data/WSD_Evaluation_Framework.zip"
WIC_URL = "https://pilehvar.github.io/wic/package/WiC_dataset.zip"
WIC_SHA256 = "f1a2fb67d903c5b9b1180f1035d4228f7c0254e8f5f868d556235457046bd4b2"
#: No hash of the framework's archive or of its SemCor is published, so SemCor is counted.
SEMCOR_INSTANCES = 226_036
FRAMEWORK_SHA256 = {
    "ALL.data.xml": "27a9da01b6d4a1e4dc7c76d15148a38eaa56cc0df371cae4416d04e541b6fe36",
    "ALL.gold.key.txt": "0bf2ffc38f572587c72b59ea928da676423b99b5a54bd1a83eb4848b517d3170",
    "senseval2.data.xml": "5f5fe6a74fdd4ee85ca271c49a3b88131e4a7ba04a11a1392c1333efcbfe9be9",
    "senseval2.gold.key.txt": "1e1c43116dadc796763c59f66cc61aa204cfb1886e5825836a96cf9b96a056e8",
    "senseval3.data.xml": "ecd472808c5f3873b0e90fda6182519e5ed6081929435a67eb7f2c5a8fd36839",
    "senseval3.gold.key.txt": "1faa09ca47a9c4627c0c1078dfc30e39c16d6ce728a532cc670007fbca0be70e",
    "semeval2007.data.xml": "ff0cb1350acf7d0bf09f05b18c537870c8205f12daa2510099674a227c149f38",
    "semeval2007.gold.key.txt": "06dce0b5892bb5c625ebfd8755d1a31a5a04df6882709aa29c1dcd44befb3b41",
    "semeval2013.data.xml": "58682da53cdb24e7563f9a77bc357616eee6863399c2be62f8927c9d5eb20245",
    "semeval2013.gold.key.txt": "3dcedb0b9bed2906c3651d089236801c5353198ba6eda0575f864e3d18ee81cc",
    "semeval2015.data.xml": "e0804170a39fac9d0da6c707b0b974d493a385743557a40626abf36609372650",
    "semeval2015.gold.key.txt": "3a15c65607f27efb3846a71a303b21d0916b5bb527348bf27f526d6770301eaf",
}
_SEMCOR_FILES = ("semcor.data.xml", "semcor.gold.key.txt")
_WIC_FILES = [f"{s}/{s}.{kind}.txt" for s in ("train", "dev", "test") for kind in ("data", "gold")]
_DEPTHS = ("", "*/", "*/*/", "*/*/*/")


@dataclass(frozen=True)
class CorpusFiles:
    xml: Path
    keys: Path

    def read(self) -> list[Document]:
        return read_corpus(self.xml, self.keys)

    def hashes(self) -> dict[str, str]:
        return {path.name: sha256(path) for path in (self.xml, self.keys)}


def _search(folder: Path, name: str) -> Path | None:
    """The nearest file of that name, packed or not, in any letter case."""
    wanted = {f"{name}{packing}".lower() for packing in ("", *PACKED_SUFFIXES)}
    found = (
        p for depth in _DEPTHS for p in sorted(folder.glob(f"{depth}*")) if p.name.lower() in wanted
    )
    return next(found, None)


def corpus_beside(xml: Path) -> CorpusFiles:
    """NAME.data.xml goes with NAME.gold.key.txt."""
    if not xml.is_file():
        raise ResourceError(f"No corpus at {xml}. Give the path of a NAME.data.xml file.")
    name = xml.name.lower().partition(".xml")[0].removesuffix(".data")
    if (keys := _search(xml.parent, f"{name}.gold.key.txt")) is None:
        raise ResourceError(f"{xml} has no {name}.gold.key.txt beside it. Put its key file there.")
    return CorpusFiles(xml, keys)


def _unpack(archive: Path, members: dict[str, Path]) -> None:
    """Copy the members whose paths end as the keys do."""
    try:
        with zipfile.ZipFile(archive) as files:
            for ending, target in members.items():
                (name, *_) = (n for n in files.namelist() if f"/{n}".endswith(f"/{ending}"))
                with replacing(target) as partial:
                    partial.write_bytes(files.read(name))
    except (zipfile.BadZipFile, ValueError) as error:
        archive.unlink()
        raise ResourceError(
            f"The download {archive.name} is damaged ({first_line(error)})."
        ) from error


def _fetch_framework(folder: Path) -> None:
    archive = download(FRAMEWORK_URL, cache_folder() / "WSD_Evaluation_Framework.zip", None)
    unchecked = cache_folder() / "unchecked"
    names = [*FRAMEWORK_SHA256, *_SEMCOR_FILES]
    _unpack(archive, {name: unchecked / name for name in names})
    wrong = [name for name, known in FRAMEWORK_SHA256.items() if sha256(unchecked / name) != known]
    if sum(1 for _ in read_lines(unchecked / _SEMCOR_FILES[1])) != SEMCOR_INSTANCES:
        wrong.append(_SEMCOR_FILES[1])
    if wrong:
        archive.unlink()
        raise ResourceError(f"{wrong[0]} in {FRAMEWORK_URL} is not the file that we expect.")
    for name in names:
        with replacing(folder / name) as partial:
            (unchecked / name).replace(partial)
    archive.unlink()


def _fetch_wic(folder: Path) -> None:
    archive = download(WIC_URL, cache_folder() / "WiC_dataset.zip", WIC_SHA256)
    _unpack(archive, {name: folder / "wic" / name for name in _WIC_FILES})


@dataclass(frozen=True)
class Datasets:
    """A chosen folder is all that is looked at. Without one, downloads fill our cache."""

    chosen: Path | None = None

    def corpus(self, name: str) -> CorpusFiles:
        """A name such as "semcor", or the path of an XML file."""
        if Path(name).suffix:
            return corpus_beside(Path(name))
        return corpus_beside(self._file(f"{name}.data.xml", f"{name}.gold.key.txt"))

    def semcor_keys(self) -> set[str]:
        """The senses that SemCor shows."""
        return {key for keys in read_gold(self.corpus("semcor").keys).values() for key in keys}

    def wic(self) -> Path:
        return self._file("dev.data.txt", "test.gold.txt").parent.parent

    def masc(self) -> Path | None:
        """It has no stable download, so it is used where a user has put it."""
        return _search(self.chosen or cache_folder() / "data", "masc.tar")

    def tagged_glosses(self) -> list[Path]:
        """Those of the Gloss Corpus's four files that a user has put here."""
        folder = self.chosen or cache_folder() / "data"
        found = (_search(folder, f"{pos}.xml") for pos in ("noun", "verb", "adj", "adv"))
        return [path for path in found if path]

    def treebank(self) -> Path | None:
        return _search(self.chosen or cache_folder() / "data", "en_ewt-ud-dev.conllu")

    def gsd(self, code: str) -> Path | None:
        return _search(self.chosen or cache_folder() / "data", f"{code}_gsd-ud-dev.conllu")

    def mcl_wic(self, code: str) -> Path | None:
        """Its development set in one language. It is non-commercial, so it is never fetched."""
        return _search(self.chosen or cache_folder() / "data", f"dev.{code}-{code}.data")

    def bias_examples(self) -> Path | None:
        """The SSSB files state no licence, so they are used only where a user has put them."""
        found = _search(self.chosen or cache_folder() / "data", "gender-bias.txt")
        if found is None:
            logger.info("No bias report: the SSSB files are not in the data folder.")
        return found and found.parent

    def _file(self, name: str, companion: str) -> Path:
        folder = self.chosen or cache_folder() / "data"
        if self.chosen is None and not (_search(folder, name) and _search(folder, companion)):
            try:
                (_fetch_framework if name.endswith(".xml") else _fetch_wic)(folder)
            except ResourceError as error:
                raise ResourceError(
                    f"{error} Get {name} in another way, and pass its folder with --data."
                ) from error
        if (found := _search(folder, name)) is None:
            raise ResourceError(
                f"There is no {name} in or below {folder}. Put it there, or leave out --data to "
                "download it."
            )
        return found
