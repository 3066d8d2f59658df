"""A reader's first hour: the README's and the tutorial's commands, then the library's examples.

The tiny model stands in for the built-in one, and drawn shapes for the fruit. The commands run as
the pages give them, with the shapes' words in place of the fruit's.
"""

import csv
import json
import re
import shlex
import shutil
import subprocess
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest

from composight.model.manifest import read_manifest
from composight.vocabulary.vocabulary_file import builtin_vocabulary
from composight_cli.main import main
from tests.needs import ROOT, program
from tests.servers import COMMAND, Server, environment
from tests.shapes import draw

WORDS = {"spoiled": "red", "fresh": "green", "banana": "circle", "tamarillo": "cross"}
SHOP_WORDS = {"shirt": "circle", "watch": "bar"}
LANGUAGES = {"sh", "text", "csv", "json"}
# The tests run in the environment that these would make.
NOT_RUN = {"python3 -m venv .venv", "source .venv/bin/activate"}


def blocks(page, words=WORDS):
    """The language and the text of each code block."""
    text = re.sub("|".join(words), lambda word: words[word[0]], (ROOT / page).read_text("utf-8"))
    return re.findall(r"^ *```(\w*)\n(.*?)^ *```$", text, re.DOTALL | re.MULTILINE)


def commands(page, words=WORDS):
    found = blocks(page, words)
    assert {language for language, _ in found} <= LANGUAGES, "Mark a shell block as sh."
    # A line that is indented goes on from the one above, inside its quotes.
    script = "".join(text for language, text in found if language == "sh").replace('\n  "', ' "')
    return [each for line in script.splitlines() if (each := shlex.split(line, comments=True))]


class Reader:
    """Types a page's commands. One that it has no way to run or check fails the test."""

    def __init__(self, capsys, builtin, servers, trained):
        self._capsys, self._builtin, self._servers = capsys, builtin, servers
        self._trained = trained
        self._server = None

    def follow(self, commands):
        """What the commands printed, in lists by their first two words."""
        ways = {
            "composight": self._composight,
            "curl": self._curl,
            "make": self._make,
            "pip": self._pip,
        }
        printed = {}
        for words in commands:
            if shlex.join(words) not in NOT_RUN:
                assert words[0] in ways, f"Nothing runs `{shlex.join(words)}`."
                printed.setdefault(" ".join(words[:2]), []).append(ways[words[0]](words[1:]))
        return printed

    def _composight(self, arguments):
        if arguments[0] == "serve":
            return self._serve(arguments[1:])
        return self._train(arguments) if arguments[0] == "train" else self._run(arguments)

    def _train(self, arguments):
        """Training is slow, so pages that give the very same command share its model."""
        kept = self._trained / "-".join(arguments).replace("/", "-")
        out = arguments[arguments.index("--out") + 1]
        if kept.exists():
            shutil.copytree(kept, out)
        else:
            self._run(arguments)
            shutil.copytree(out, kept)

    def _run(self, arguments):
        with pytest.raises(SystemExit) as ending:
            main(arguments)
        out, err = self._capsys.readouterr()
        assert ending.value.code == 0, out + err
        return out

    def _serve(self, arguments, model=None):
        server = Server(data=None, model=model)
        server.command = [*COMMAND, "serve", *arguments, "--port", server.port]
        self._server = self._servers.enter_context(server)

    def _curl(self, arguments):
        arguments = [each.replace("localhost:8000", self._server.url) for each in arguments]
        command = [program("curl"), "--fail-with-body", "--noproxy", "*", *arguments]
        answer = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert answer.returncode == 0, answer.stdout + answer.stderr
        return json.loads(answer.stdout)

    def _make(self, arguments):
        """Installs nothing. The server that `make run` would start is started on the fruit."""
        dry = [program("make"), "--dry-run", "--no-print-directory", "-C", ROOT, *arguments]
        recipe = subprocess.run(dry, capture_output=True, text=True, check=True).stdout
        if arguments[0] == "run":
            assert re.search(r"composight serve .*\$PHOTOS.* --port 8000$", recipe)
            self._serve(["fruit/photos"], self._builtin)
            assert self._server.wait_for_indexing()["state"] == "done"
        return recipe

    def _pip(self, arguments):
        """Installs nothing. The extras must exist."""
        extras = re.fullmatch(r"install -e \.\[(.+)\]", " ".join(arguments))[1].split(",")
        project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
        assert set(extras) <= set(project["optional-dependencies"])


def write_fruit(shapes, folder):
    """Returns each photo's label, by its id."""
    (folder / "photos").mkdir(parents=True)
    labels, rows = {}, ["image,attributes,object,split"]
    for row in csv.DictReader((shapes / "labels.csv").read_text().splitlines()):
        if row["attributes"] in ("red", "green"):
            id = f"{len(rows):03}.jpg"
            colour, shape = row["attributes"], row["object"]
            shutil.copy(shapes / row["image"], folder / "photos" / id)
            labels[id] = f"{colour} {shape}"
            rows.append(f"photos/{id},{colour},{shape},{row['split']}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return labels


@pytest.fixture
def fruit(shapes, tmp_path):
    return write_fruit(shapes, tmp_path / "fruit")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return tmp_path_factory.mktemp("trained")


@pytest.fixture
def reader(capsys, monkeypatch, tmp_path, tiny_model, tiny_backbone, trained):
    monkeypatch.setattr("os.environ", environment(backbone=tiny_backbone))
    monkeypatch.setattr("composight_cli.opening.builtin_model", lambda: tiny_model)
    monkeypatch.setattr("composight_training.builtin.builtin_model", lambda: tiny_model)
    monkeypatch.chdir(tmp_path)
    with ExitStack() as servers:
        yield Reader(capsys, tiny_model, servers, trained)


def test_the_readme_s_commands_run(reader, fruit):
    shutil.copy("fruit/photos/001.jpg", "photo.jpg")
    printed = reader.follow(commands("README.md"))
    assert "pytest" in printed["make test"][0]
    assert len(printed["curl -F"][0]["predictions"]) == 3
    hits = {hit["id"] for hit in printed["curl -G"][0]["results"]}
    assert len(hits & set(fruit)) == 5
    assert read_manifest(Path("models/fruit")).id in printed["composight switch"][0]


def test_the_tutorial_ends_in_a_trained_model_that_the_library_s_examples_use(
    reader, fruit, capsys
):
    printed = reader.follow(commands("docs/tutorial.md"))
    assert printed["composight index"][0].startswith(f"{len(fruit)} added")
    hits = [line.split()[1] for line in printed["composight search"][-1].splitlines()]
    assert [fruit[id] for id in hits] == ["red circle"] * 5
    tags = [line.split("\t") for line in printed["composight tag"][-1].splitlines()]
    assert [label for _, label, _ in tags] == [fruit[Path(path).name] for path, _, _ in tags]
    for line in ("Exact match at the model's bias", "Object accuracy", "Retrieval mAP, unseen"):
        assert line in printed["composight evaluate"][-1]
    assert "<html" in Path("report.html").read_text()
    assert printed["curl -F"][0]["model"] == read_manifest(Path("models/fruit")).id

    examples = [text for _, text in blocks("docs/reference/library.md")]
    # All but the one that would train a second model.
    exec("\n".join(each for each in examples if "import train" not in each), {})
    out = capsys.readouterr().out
    assert [
        text for text in (".jpg', '0", "crate/5.jpg", "1 restored", "AUC") if text not in out
    ] == []


def has_part(whole, part):
    if isinstance(part, dict):
        return all(has_part(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(has_part, whole, part))
    return whole == part


def test_the_shop_guide_takes_a_feed_to_a_working_search(reader):
    page = "docs/guides/shop.md"
    shown = {}
    for language, text in blocks(page, SHOP_WORDS):
        shown.setdefault(language, []).append(text)
    for name, text in zip(("feed.csv", "sale.csv"), shown["csv"], strict=True):
        Path(name).write_text(text)
    Path("photos").mkdir()
    feed = {row["image"]: row for row in csv.DictReader(shown["csv"][0].splitlines())}
    for image, row in feed.items():
        Path(image).write_bytes(draw(row["colour"], row["type"]))
    printed = reader.follow(commands(page, SHOP_WORDS))

    def skus(ids):
        return sorted(feed[id]["sku"] for id in ids)

    first, partial = printed["composight index"]
    assert first in shown["text"][0]
    assert partial == "0 added, 1 updated, 0 unchanged, 0 removed, 0 skipped.\n"
    hits = [skus(re.findall(r"photos/\S+", out)) for out in printed["composight search"]]
    assert hits == [["SH-101", "SH-102"], ["W-202"], ["SH-102"], ["W-201"]]
    assert has_part(printed["curl localhost:8000/v1/search"][0], json.loads(shown["json"][0]))
    assert printed["curl -X"][0]["metadata"]["sku"] == "SH-103"
    assert skus(hit["id"] for hit in printed["curl -G"][0]["results"]) == ["SH-103", "W-201"]
    assert printed["composight import-labels"] == ["6 labelled, 0 unchanged, 0 skipped.\n"]
    assert printed["composight duplicates"] == ["photos/101-back.jpg\tphotos/101-front.jpg\n"]
    exported = list(csv.DictReader(Path("products.csv").read_text().splitlines()))
    assert [(row["id"], row["object"], row["price"]) for row in exported[3:5]] == [
        ("photos/103.jpg", "circle", "29"),
        ("photos/201.jpg", "bar", "39"),
    ]


def test_a_command_that_nothing_runs_is_noticed(reader):
    with pytest.raises(AssertionError, match="Nothing runs `docker compose up`"):
        reader.follow([["docker", "compose", "up"]])


@pytest.mark.parametrize("page", ["README.md", "docs/reference/vocabulary.md"])
def test_the_built_in_words_are_counted_rightly(page):
    text, words = " ".join((ROOT / page).read_text("utf-8").split()), builtin_vocabulary()
    assert f"{len(words.objects)} objects" in text
    assert f"{len(words.attributes)} attributes" in text
