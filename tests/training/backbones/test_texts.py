import numpy as np
import pytest
import torch
from tokenizers import Tokenizer

from composight.errors import ModelError
from composight.model.encoder import TextEncoder
from composight_training.backbones import builtin_prompts, encode_words
from tests.training.backbones.samples import cosines

pytestmark = pytest.mark.usefixtures("backbone_cache")


def test_texts_match_transformers_on_padded_lower_case(siglip, siglip_folder):
    from transformers import SiglipModel

    tokenizer = Tokenizer.from_file(str(siglip_folder / "tokenizer.json"))
    texts = ["red circle", "a photo of a blue square", "red " * 63]
    ids = [(tokenizer.encode(text).ids + [0] * 64)[:64] for text in texts]
    tower = SiglipModel.from_pretrained(siglip_folder).text_model.requires_grad_(False)
    expected = tower(torch.tensor(ids)).pooler_output.numpy()
    vectors = TextEncoder(siglip.folder).encode([" RED\tCircle", texts[1], "red " * 500])
    assert cosines(vectors, expected).min() > 0.995
    assert vectors[0] @ vectors[1] < 0.95
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(siglip.texts(texts), vectors, atol=1e-3)
    assert np.array_equal(encode_words(texts, siglip), siglip.texts(texts))


def test_only_short_prompts_are_abridged(siglip):
    prompts = ["a photo of a wallet.", "a photo of a shiny red wallet."]
    others = ["a photo of a red wallet", "red wallet.", f"a photo of a {'red ' * 9}wallet."]
    encoder = TextEncoder(siglip.folder)
    exact, abridged = (encoder.encode(prompts + others, each) for each in (False, True))
    assert (exact == abridged).all(axis=1).tolist() == [False, False, True, True, True]
    assert cosines(abridged, exact).min() > 0.98


def test_stored_prompts_are_not_read_again(siglip, tmp_path, monkeypatch):
    monkeypatch.setattr(builtin_prompts, "vectors_file", lambda digest: tmp_path / digest)
    red, blue, star = siglip.texts(["red", "blue", "star"])
    builtin_prompts.store_vectors(siglip.recipe.weights, ["red", "blue"], np.stack([blue, red]))
    np.testing.assert_allclose(siglip.texts(["blue", "star", "red"]), [red, star, blue], atol=1e-3)


def test_any_text_can_be_encoded(siglip):
    vectors = TextEncoder(siglip.folder).encode(["", "\0", "\udcff", "猫 🐈"])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert siglip.texts([]).shape == (0, 64)


def test_words_come_from_mini_lm_without_a_text_tower(resnet):
    with pytest.raises(ModelError, match="no text tower"):
        resnet.texts(["red"])
    red, crimson, wallet = encode_words(["red", "crimson", "brown leather wallet"], resnet)
    assert red @ crimson > red @ wallet
    np.testing.assert_allclose(encode_words(["red"], resnet)[0], red, atol=1e-4)
