"""Released programs keep working: the API only grows."""

import json
import subprocess
import sys
from pathlib import Path

from tests.support import FIXTURES


def test_the_openapi_document_is_the_committed_one(server):
    """To add to the API, save /openapi.json over the fixture. Nothing may leave it."""
    served, committed = (
        server.http.get("/openapi.json").json(),
        json.loads((FIXTURES / "openapi.json").read_text()),
    )
    assert served["paths"] == committed["paths"]
    assert served["components"] == committed["components"]


def test_the_documented_examples_are_answered(server):
    document = server.http.get("/openapi.json").json()
    posts = {path: item["post"] for path, item in document["paths"].items() if "post" in item}
    assert len(posts) == 6
    for path, operation in posts.items():
        name = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"].split("/")[
            -1
        ]
        for example in document["components"]["schemas"][name]["examples"]:
            assert "error" not in server.post(path, **example).raise_for_status().text


def test_fuzzing_by_the_schema_finds_no_failure(server, tmp_path):
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    command += ["--checks", checks, "--seed", "0", "--max-examples", "25"]
    command += ["--phases", "examples,coverage,fuzzing", "--request-timeout", "120"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout[-5000:]
