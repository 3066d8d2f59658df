import re
import subprocess
import sys

import yaml

from composight_service.openapi import describe_api
from composight_service.settings import Settings
from tests.needs import ROOT
from tests.service.answers import body


def test_openapi_yaml_is_current(client):
    committed = yaml.safe_load((ROOT / "openapi.yaml").read_text())
    assert committed == body(client.get("/openapi.json")), "Run `make openapi`."


def test_operation_ids_are_unique():
    paths = describe_api()["paths"].values()
    ids = [operation["operationId"] for path in paths for operation in path.values()]
    assert len(ids) == len(set(ids))


def test_the_docs_page_loads_only_from_this_server(client):
    page = client.get("/docs").text
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert "://" not in page
    assert len(assets) >= 2
    assert all(client.get(asset).status_code == 200 for asset in assets)


def test_every_setting_is_documented():
    documented = (ROOT / "docs/reference/settings.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name.upper()}`" not in documented] == []


def test_schemathesis_finds_no_server_error_and_no_mismatch(start, photo, tmp_path):
    client = start()
    client.put("/v1/images/0", content=photo)
    checks = "not_a_server_error,status_code_conformance,content_type_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", ROOT / "openapi.yaml"]
    command += ["--url", str(client.base_url), "--checks", f"{checks},response_schema_conformance"]
    command += ["--phases", "fuzzing", "--max-examples", "10", "--seed", "1", "--no-shrink"]
    command += ["--generation-database", "none", "--suppress-health-check", "all"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
