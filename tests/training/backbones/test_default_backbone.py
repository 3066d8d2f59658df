"""The real SigLIP 2, exported as `composight init` exports it, on real photos of fruit."""

import itertools

import numpy as np
import pytest
import torch
from PIL import Image
from tokenizers import Tokenizer

from composight import Composition, Recognizer
from composight.model.encoder import TextEncoder
from composight.model.probability import logsumexp
from composight.model.prompts import prompt
from composight.recognition.fragments import PEOPLE
from composight_training.backbones import DEFAULT_BACKBONE, PROFILES, Backbone
from composight_training.backbones.builtin_prompts import stored_vectors
from composight_training.backbones.siglip import probes
from composight_training.backbones.weights import find_checkpoint
from composight_training.datasets import read_dataset
from composight_training.evaluation.retrieval import Search
from composight_training.evaluation.scenes.queries import SceneLabels
from composight_training.pipeline.zero_shot import init_model
from tests.needs import shared_data
from tests.region_bounds import bounds_and_scores

FRUITS, STATES = ("banana", "orange", "strawberry", "tomato"), ("fresh", "spoiled")
LABELS = [Composition((state,), fruit) for fruit, state in itertools.product(FRUITS, STATES)]


@pytest.fixture(scope="module")
def photos():
    """Three of each label."""
    samples = read_dataset(shared_data("fruit")).split("test")
    return {label: [x.image for x in samples if x.composition == label][:3] for label in LABELS}


@pytest.fixture(scope="module")
def model(photos, weights, built):
    words = shared_data("fruit") / "vocabulary.yaml"
    return built("fruit-words", lambda out: init_model(out, words, device="cpu"))


@pytest.fixture(scope="module")
def original(weights):
    from transformers import SiglipModel

    return SiglipModel.from_pretrained(weights).requires_grad_(False)


def cosines(ours, theirs):
    return torch.cosine_similarity(torch.tensor(ours), theirs).numpy()


def pixels(paths, size, resample):
    images = [Image.open(path).convert("RGB").resize((size, size), resample) for path in paths]
    return torch.tensor(np.stack(images)).permute(0, 3, 1, 2) / 127.5 - 1


def test_images_agree_with_transformers(model, original, photos):
    from composight_training.backbones.siglip.torch_reference import cut_tower

    backbone = Backbone.from_model(model, "cpu")
    assert (backbone.recipe.precision, backbone.recipe.size) == ("int8", 208)
    paths = [photos[LABELS[each]][0] for each in (0, 3, 4, 7)]  # Each fruit, and both states.
    ours = backbone.features(paths)[:, :768]

    whole = original.vision_model(pixels(paths, 224, Image.Resampling.BILINEAR)).pooler_output
    assert cosines(ours, whole).mean() > 0.85
    nearest = (ours @ torch.nn.functional.normalize(whole).numpy().T).argmax(axis=1)
    assert nearest.tolist() == [0, 1, 2, 3]

    # At the same size, what is left is the error of int8.
    small = pixels(paths, 208, Image.Resampling.BICUBIC)
    cut = cut_tower(original.vision_model, 13)(small, interpolate_pos_encoding=True).pooler_output
    assert cosines(ours, cut).mean() > 0.99


def test_the_outputs_that_an_export_is_held_to_are_those_of_transformers(model, original, weights):
    from tests.siglip_probes import outputs

    recipe = Backbone.from_model(model).recipe
    stored = probes.stored_outputs(recipe.weights)
    assert len(stored) == 6
    without_regions = recipe.model_copy(update={"size": 160})
    for name, expected in outputs(original, weights, [recipe, without_regions]).items():
        assert cosines(stored[name], torch.tensor(expected)).min() > 0.99999


def test_each_profile_has_its_precision_and_size_and_outputs_to_be_held_to(weights):
    siglip = find_checkpoint(DEFAULT_BACKBONE).load()
    recipes = {
        name: siglip.recipe(each.precision, siglip.size(each.patches))
        for name, each in PROFILES.items()
    }
    assert {name: (each.precision, each.size) for name, each in recipes.items()} == {
        "accurate": ("fp32", 224),
        "fp16": ("fp16", 224),
        "detailed": ("int8", 224),
        "scenes": ("int8", 208),
        "balanced": ("int8", 160),
        "fast": ("int8", 128),
    }
    for recipe in recipes.values():
        assert probes.image_name(recipe) in probes.stored_outputs(recipe.weights)


def test_texts_agree_with_transformers(model, original, weights):
    texts = ["a photo of a spoiled banana.", "fresh tamarillo"]
    tokenizer = Tokenizer.from_file(str(weights / "tokenizer.json"))
    ids = [(tokenizer.encode(text).ids + [0] * 64)[:64] for text in texts]
    theirs = original.text_model(torch.tensor(ids)).pooler_output
    assert cosines(Backbone.from_model(model, "cpu").texts(texts), theirs).min() > 0.995


@pytest.fixture(scope="module")
def tower(model):
    return TextEncoder(model / "backbone")


def test_abridged_prompts_keep_their_vectors_and_what_a_word_adds(tower):
    texts = [prompt([each]) for each in ("boat", "rusty boat", "red striped rusty boat")]
    exact, abridged = (tower.encode(texts, each) for each in (False, True))
    assert (exact != abridged).any(axis=1).all()
    assert cosines(abridged, torch.tensor(exact)).min() > 0.99
    assert cosines(np.diff(abridged, axis=0), torch.tensor(np.diff(exact, axis=0))).min() > 0.97


def test_the_built_in_models_prompts_are_all_stored_as_the_tower_reads_them(
    model, tower, tmp_path, monkeypatch
):
    def all_stored(digest, texts):
        found = stored_vectors(digest, texts)
        assert found.keys() == set(texts), "Run: python -m tests.builtin_prompts"
        asked.update(found)
        return found

    asked = {}
    monkeypatch.setattr("composight_training.backbones.backbone.stored_vectors", all_stored)
    monkeypatch.setattr(Backbone, "install", lambda self, to: to.symlink_to(self.folder))
    init_model(tmp_path / "model", device="cpu")
    some = list(asked)[::300]
    stored = torch.tensor(np.stack([asked[text] for text in some]))
    assert cosines(tower.encode(some), stored).min() > 0.998


def test_the_built_in_model_names_a_lone_fruit_once(built_in, photos):
    """Among 300 objects, a piece of a tomato passes for a plum or an egg."""
    paths = [path for x in ("orange", "tomato") for path in photos[Composition(("fresh",), x)]]
    answers = built_in.recognize(paths, regions=True)
    once = [[r.label for r in each.regions] == [each.predictions[0].label] for each in answers]
    assert len(once) == 6
    assert sum(once) >= 5


def test_the_built_in_model_names_a_person_once_and_two_products_twice(built_in):
    samples = read_dataset(shared_data("catalogue")).split("val")
    shirts, watches, bags = (
        [each.image for each in samples if each.composition.object == name]
        for name in ("shirt", "watch", "backpack")
    )
    worn = built_in.recognize(shirts[:16], regions=True)
    people = [sum(r.composition.object in PEOPLE for r in each.regions) for each in worn]
    assert max(people) == 1

    pairs = [side_by_side(*pair, size=(60, 80)) for pair in zip(watches[:6], bags, strict=False)]
    answers = built_in.recognize(pairs, regions=True)
    sides = [sorted(r.box[0] + r.box[2] > 1 for r in each.regions) for each in answers]
    assert sides.count([False, True]) >= 5


def test_pixels_help_to_find_a_garment_by_its_colour(weights, tmp_path):
    dataset = read_dataset(shared_data("outfits"))
    model = init_model(tmp_path / "model", dataset.root / "vocabulary.yaml", device="cpu")
    photos, words, head = dataset.photos("train"), model.vocabulary, model.regions
    scenes = model.scenes(*model.extract(np.stack([*map(model.encoder.prepare, photos)])))
    labels = SceneLabels(photos.values(), words)

    def search(logits, query):
        (phrase,), colours = query.phrases, logits - logsumexp(logits)
        scores = colours[..., words.attribute_ids[phrase.attributes[0]]]
        scores = (scores + scenes.object(words.object_ids[phrase.object])).max(axis=1)
        return Search.of(phrase, scores[query.judged], query.relevant[query.judged])

    without, with_pixels = (
        np.mean([search(logits, each).average_precision for each in labels.queries("phrase")])
        for logits in (
            scenes.regions.products(head.weights.attributes),
            head.attribute_logits(scenes.regions),
        )
    )
    assert with_pixels > max(without + 0.01, 0.7)


def test_a_word_with_children_is_bounded_as_closely_as_any(built_in):
    """A loose bound costs a large gallery its best hits."""
    model, paths = built_in.model, [*read_dataset(shared_data("outfits")).photos("val")][:8]
    scenes = model.scenes(*model.extract(np.stack([*map(model.encoder.prepare, paths)])))
    assert len(built_in.vocabulary.members("shoe", "object")) > 1
    bounds, scores = bounds_and_scores(built_in, scenes, "shoes")
    likely = scores > np.log(0.3)
    assert likely.sum() >= 4
    assert np.abs(bounds - scores)[likely].max() < 0.01


def test_the_built_in_model_names_colours_and_has_two_worlds(built_in):
    samples = read_dataset(shared_data("catalogue")).split("val")
    plain = {"red", "green", "yellow", "black", "white"}
    bags = [
        each
        for each in samples
        if each.composition.object == "handbag" and each.composition.attributes[0] in plain
    ]
    closed, opened = (
        built_in.recognize([each.image for each in bags], top_k=20, open_world=flag)
        for flag in (False, True)
    )

    tags = [set(answer.predictions[0].composition.attributes) for answer in opened]
    colours = built_in.vocabulary.attribute_groups["colour"].values
    assert np.mean([not tag.isdisjoint(colours) for tag in tags]) >= 0.85
    # Most of the others get a neighbouring shade, such as maroon for red.
    right = [each.composition.attributes[0] in tag for each, tag in zip(bags, tags, strict=True)]
    assert np.mean(right) > 0.5
    assert {each.origin for answer in closed for each in answer.predictions} == {"unseen"}
    assert "new" in {each.origin for answer in opened for each in answer.predictions}


@pytest.fixture(scope="module")
def answers(model, photos):
    recognizer = Recognizer.load(model)
    return {
        label: [recognizer.recognize(path, top_k=100).predictions for path in paths]
        for label, paths in photos.items()
    }


def test_words_alone_tell_one_fruit_from_another(answers):
    """Of 24 photos, guessing would get 3."""
    right = [each[0].composition.object == x.object for x in LABELS for each in answers[x]]
    assert len(right) == 24
    assert sum(right) >= 18


def test_words_alone_find_a_spoiled_fruit_more_spoiled_than_a_fresh_one(answers):
    """Photos are compared, since words alone lean to "spoiled". Guessing would order 18 pairs."""

    def spoilage(predictions, fruit):
        scores = {each.label: each.score for each in predictions}
        return scores[f"spoiled {fruit}"] - scores[f"fresh {fruit}"]

    ordered = [
        spoilage(spoiled, fruit) > spoilage(fresh, fruit)
        for fruit in FRUITS
        for spoiled in answers[Composition(("spoiled",), fruit)]
        for fresh in answers[Composition(("fresh",), fruit)]
    ]
    assert len(ordered) == 36
    assert sum(ordered) >= 30


def side_by_side(left, right, size=(224, 224)):
    photo = Image.new("RGB", (2 * size[0], size[1]))
    for place, path in enumerate((left, right)):
        photo.paste(Image.open(path), (size[0] * place, 0))
    return photo


def test_regions_find_each_of_two_fruits_on_its_own_side(model, photos):
    recognizer = Recognizer.load(model)
    fresh = {fruit: photos[Composition(("fresh",), fruit)][0] for fruit in FRUITS}
    sides = []
    for left, right in itertools.pairwise((*FRUITS, FRUITS[0])):
        pixels = recognizer.model.encoder.prepare(side_by_side(fresh[left], fresh[right]))
        scene = recognizer.model.scenes(*recognizer.model.extract(pixels[None]))
        plan = recognizer.planner.plan_scene(recognizer.parser.parse(f"a {left} and a {right}"))
        sides.append([(box[0] + box[2]) / 2 > 0.5 for box in plan.match(scene).boxes[0].tolist()])
    assert sides == [[False, True]] * 4
    assert scene.regions.pack().nbytes < 15_000


def test_a_person_is_named_where_no_closer_word_is(weights, tmp_path):
    scenes = read_dataset(shared_data("scenes"))
    model = init_model(tmp_path / "model", scenes.root / "vocabulary.yaml", device="cpu")
    photos = dict(itertools.islice(scenes.photos("val").items(), 30))
    answers = Recognizer(model).recognize(list(photos), regions=True)
    labelled, named = (
        np.array([any(each.composition.object == "person" for each in own) for own in side])
        for side in (photos.values(), [answer.regions for answer in answers])
    )
    assert named[labelled].mean() >= 0.8
    assert named[~labelled].mean() <= 0.2


def test_a_blank_photo_has_no_object(model):
    recognizer = Recognizer.load(model)
    for colour in ("white", "grey"):
        assert recognizer.recognize(Image.new("RGB", (64, 64), colour), regions=True).regions == ()
