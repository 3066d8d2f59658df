"""The main job on real photos: train, serve, recognise, search, and save a composition."""

import itertools
import shutil
from collections import Counter

from composight_training.datasets import read_dataset
from tests.needs import shared_data
from tests.servers import Server


def test_a_model_trained_on_fruit_finds_a_composition_it_never_saw(run, tmp_path):
    fruit = shared_data("fruit")
    # A third of the usual pixels: the backbone is nearly all of this test's time.
    (tmp_path / "small.yaml").write_text("size: 128")
    backbone = ("--backbone", "timm/resnet18.a1_in1k", "--config", "small.yaml")
    run("train", fruit, "--out", "model", *backbone)
    samples = {f"{each.row}.jpg": each for each in read_dataset(fruit).split("test")[::2]}
    (tmp_path / "photos").mkdir()
    for name, sample in samples.items():
        shutil.copy(sample.image, tmp_path / "photos" / name)

    with Server(tmp_path / "data", tmp_path / "model", folder=tmp_path / "photos") as server:
        client = server.client
        assert server.wait_for_indexing()["done"] == len(samples)

        found = client.get("/v1/search", params={"q": "spoiled banana"}).json()
        assert found["query"]["origin"] == "unseen"
        assert [samples[hit["id"]].composition.object for hit in found["results"]] == ["banana"] * 5

        # Most of the bananas are spoiled, so the first few say little of the attribute. Each word
        # must put its own bananas first in most pairs, as it does with val's mangoes.
        for asked, other in itertools.permutations(["spoiled banana", "fresh banana"]):
            hits = client.get("/v1/search", params={"q": asked, "top_k": len(samples)}).json()
            labels = [samples[hit["id"]].composition.label for hit in hits["results"]]
            pairs = Counter(itertools.combinations(labels, 2))
            assert pairs[asked, other] > pairs[other, asked], asked

        def recognize(**parameters):
            image = samples[found["results"][0]["id"]].image.read_bytes()
            answer = client.post("/v1/recognize", params=parameters, files={"image": image})
            return answer.json()["predictions"]

        assert recognize()[0]["object"] == "banana"
        assert recognize(open_world=True)[0]["object"] == "banana"

        assert "banana" not in [each["label"] for each in recognize(top_k=100)]
        saved = client.post("/v1/compositions", json={"attributes": [], "object": "banana"})
        assert (saved.status_code, saved.json()["origin"]) == (201, "new")
        assert "banana" in [each["label"] for each in recognize(top_k=100)]
