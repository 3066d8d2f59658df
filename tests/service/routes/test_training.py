"""What goes wrong in training. tests/web and tests/cli see it through to a model."""

import psutil

from tests.servers import wait_until
from tests.service.answers import body, problem
from tests.shapes import draw


def label(client, seeds):
    for number, seed in enumerate(seeds):
        body(client.put(f"/v1/images/{number}", content=draw("red", "bar", seed=seed)), 201)
        body(client.put(f"/v1/labels/{number}", json={"attributes": ["red"], "object": "bar"}))


def test_copies_of_a_photo_do_not_make_up_for_too_few_labels(start):
    client = start()
    label(client, [*range(19), 0])
    detail = problem(client.post("/v1/training"), 409)
    assert "needs 20 confirmed labels, and there are 19" in detail
    assert "copies" in detail


def test_a_model_without_a_text_tower_keeps_the_words_of_no_label(start, other_backbone_model):
    client = start(model=other_backbone_model)
    label(client, range(20))
    body(client.post("/v1/training"), 202)
    comparison = wait_until(lambda: body(client.get("/v1/training"))["comparison"])

    client.post("/v1/model/switch", json={"model": comparison["new"]["model"]})

    wait_until(lambda: body(client.get("/v1/model"))["id"] == comparison["new"]["model"])
    answer = body(client.post("/v1/recognize", content=draw("green", "circle", seed=50)))
    assert answer["predictions"][0]["label"] == "green circle"


def test_one_training_runs_at_a_time_and_a_killed_one_is_reported(start):
    client = start()
    label(client, range(20))
    model = body(client.get("/v1/model"))["id"]
    assert body(client.post("/v1/training"), 202)["task"]["state"] == "running"
    problem(client.post("/v1/training"), 409)

    def trainers():
        children = psutil.Process().children()
        return [
            each for each in children if "composight_training.pipeline.retraining" in each.cmdline()
        ]

    def ended():
        training = body(client.get("/v1/training"))
        return training["task"]["state"] != "running" and training

    wait_until(trainers)[0].kill()
    training = wait_until(ended)
    assert training["task"]["state"] == "failed"
    assert "for want of memory" in training["task"]["error"]
    assert training["comparison"] is None
    assert body(client.get("/v1/model"))["id"] == model
