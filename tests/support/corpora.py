"""Run corpus jobs in this process."""

import json

from metasense.app.batch.corpus import find_sources, read_records
from metasense.app.batch.job import Job, tag
from metasense.app.batch.local_engine import local_engine
from metasense.app.engine.options import Options


def read(path, kind=None, unit=None, encoding="utf-8"):
    return read_records(find_sources(str(path), kind, unit, encoding), [])


def records(folder, name, content, unit=None, encoding="utf-8"):
    (folder / name).write_bytes(content)
    return read(folder / name, unit=unit, encoding=encoding)


def tagger(model):
    """Runs jobs with a model that is loaded already."""

    class LoadedJob(Job):
        def open_model(self):
            return model

    def run_job(found, out):
        tag(LoadedJob(Options()), local_engine, found, out)
        return out

    return run_job


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
