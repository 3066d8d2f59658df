import json
import re

import psutil

from tests.servers import wait_until
from tests.service.answers import metric, problem


def test_each_request_is_one_json_line_whatever_its_text(server):
    answer = server.client.get("/v1/images/a%0A%1B{}", headers={"x-request-id": "mine-1"})
    assert answer.headers["x-request-id"] == "mine-1"
    wait_until(lambda: "mine-1" in server.log)
    lines = [json.loads(line) for line in server.log.splitlines() if "mine-1" in line]
    assert [(each["path"], each["status"]) for each in lines] == [
        ("/v1/images/a\n\x1b{}", answer.status_code)
    ]
    replaced = server.client.get("/healthz", headers={"x-request-id": '"<b> x'})
    assert re.fullmatch("[0-9a-f]{16}", replaced.headers["x-request-id"])


def test_metrics_count_requests_and_stages_under_bounded_labels(start, photo):
    client = start()
    client.put("/v1/images/private-name", content=photo)
    client.post("/v1/recognize", content=photo)
    client.get("/v1/search?q=red")
    assert problem(client.get("/v1/private-route"), 404)
    assert metric(client, 'composight_requests_total{operation="put_image",status="201"}') == 1
    assert metric(client, "composight_gallery_images") == 1
    for stage in ("upload", "queue", "decode", "encode", "recognize", "search", "store"):
        assert metric(client, f'composight_stage_seconds_count{{stage="{stage}"}}') >= 1, stage
    assert "private" not in client.get("/metrics").text


def test_the_server_never_loads_torch(server, photo):
    server.client.post("/v1/recognize?open_world=true", content=photo)
    server.client.get("/v1/search?q=shiny+circle")
    libraries = " ".join(each.path for each in psutil.Process(server.process.pid).memory_maps())
    assert "onnxruntime" in libraries
    assert "libtorch" not in libraries
