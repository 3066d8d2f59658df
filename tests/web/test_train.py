import re
import shutil

import psutil
import pytest
from playwright.sync_api import expect

from tests.servers import Server, wait_until
from tests.web.photos import label_truly

VOCABULARY = """\
attributes:
  colour: {pick: at-most-one, values: [red, green, blue, yellow, purple]}
  freshness: {pick: at-most-one, values: [ripe, spoiled], applies_to: [fruit]}
objects:
  shapes: [circle, cross, bar]
  fruit: [apple, pear]
"""


@pytest.fixture(scope="module")
def unlabelled_model(built, tiny_backbone, tmp_path_factory):
    def make(out):
        from composight_training.pipeline.zero_shot import init_model

        words = tmp_path_factory.mktemp("words") / "vocabulary.yaml"
        words.write_text(VOCABULARY)
        init_model(out, words, backbone=tiny_backbone)

    return built("shapes-and-fruit", make)


def test_from_labels_to_a_better_model_and_back(visit, unlabelled_model, photos, tmp_path):
    folder = shutil.copytree(photos, tmp_path / "photos")
    with Server(tmp_path / "data", unlabelled_model, folder=folder) as server:
        client = server.client
        server.wait_for_indexing()
        before = client.get("/v1/vocabulary").json()
        page = visit(server, "/?view=label")
        groups = page.locator("legend")
        page.get_by_role("radio", name="apple").check()
        expect(groups).to_have_text(["Object", "Colour", "Freshness"])
        page.get_by_role("radio", name="bar").check()
        expect(groups).to_have_text(["Object", "Colour"])
        page.get_by_label("Change a word").fill("ripe")
        page.keyboard.press("Enter")
        expect(groups).to_have_text(["Object", "Colour", "Freshness"])
        page.get_by_role("button", name="Undo changes").click()
        page.get_by_role("link", name="Train").click()
        expect(page.get_by_text("needs 20 confirmed labels")).to_be_visible()

        paths = sorted(folder.iterdir())
        label_truly(client, paths[:-3])
        page.reload()
        start_and_hold(page, server)
        expect(page.get_by_role("progressbar", name="Overall progress")).to_be_visible()
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_text("The training was cancelled")).to_be_visible()
        assert psutil.Process(server.process.pid).children() == []

        # With the photos gone, training and switching can only use the stored features.
        folder.rename(tmp_path / "away")
        shutil.rmtree(tmp_path / "data" / "images")
        page.get_by_role("button", name="Start training").click()
        expect(page.get_by_text("The new model does better")).to_be_visible(timeout=300_000)
        expect(page.get_by_text("learnt 26 photos and was judged on 7 more")).to_be_visible()
        assert client.get("/v1/model").json()["id"] == before["model"]

        page.get_by_role("button", name="Switch to the new model").click()
        page.get_by_role("link", name="Search with it").click()
        page.get_by_role("searchbox").fill("green cross")
        page.keyboard.press("Enter")
        expect(page.locator(".query .badge")).to_have_text("seen")
        expect(page.locator(".hit .file").first).to_contain_text("green-cross")

        after = client.get("/v1/vocabulary").json()
        assert after["model"] != before["model"]
        assert after | {"model": None} == before | {"model": None}
        photo = (photos / "red-bar-0.png").read_bytes()
        answer = client.post("/v1/recognize?top_k=1000", content=photo).json()
        assert "ripe pear" in [each["label"] for each in answer["predictions"]]

        label_truly(client, paths[-3:])
        page.get_by_role("link", name="Train").click()
        page.get_by_role("button", name="Train again").click()
        expect(page.get_by_text("was judged on 3 more")).to_be_visible(timeout=300_000)
        page.get_by_role("button", name="Switch back").click()
        expect(page.get_by_text("This comparison is out of date")).to_be_visible()
        assert client.get("/v1/model").json()["id"] == before["model"]
        page.get_by_role("button", name="Switch back").click()
        expect(page.get_by_text("This comparison is out of date")).to_have_count(0)

        expect_stopped_trainings_to_be_explained(page, server)


def start_and_hold(page, server):
    """Returns the training's process, which is suspended so that it cannot finish first."""
    page.get_by_role("button", name=re.compile("Start training|Train again")).click()
    [child] = wait_until(psutil.Process(server.process.pid).children, longest_pause=0.02)
    child.suspend()
    return child


def expect_stopped_trainings_to_be_explained(page, server):
    start_and_hold(page, server).kill()
    expect(page.get_by_role("alert")).to_contain_text("for want of memory")

    child = start_and_hold(page, server)
    server.kill()
    child.kill()
    del server.env["COMPOSIGHT_FOLDER"]
    server.start()
    expect(page.get_by_text("If the server was stopped meanwhile")).to_be_visible()
    comparison = page.get_by_label("Comparison")
    expect(comparison.get_by_role("heading").first).to_contain_text("an earlier training")
    expect(comparison.locator("time")).to_contain_text("Finished")
