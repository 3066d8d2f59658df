"""Vectors for the names of attributes and objects."""

from collections.abc import Sequence

import numpy as np

from composight.arrays import Floats
from composight.model.prompts import ANY_OBJECT, attribute_prompt, prompt
from composight.vocabulary import Vocabulary
from composight_training.backbones.backbone import Backbone
from composight_training.backbones.registry import require_train_extra
from composight_training.backbones.weights import WEIGHTS_FILE, fetch

SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def encode_words(names: Sequence[str], backbone: Backbone) -> Floats:
    """[N, E], unit length: from the backbone's text tower, or from MiniLM if it has none."""
    return backbone.texts(names) if backbone.recipe.text else _mini_lm(names)


def word_prompts(vocabulary: Vocabulary, backbone: Backbone) -> Floats:
    """[A + O, E]: the known words as the text tower would read them if they were added later."""
    count, text = len(vocabulary.attributes), backbone.recipe.text
    if text is None:
        return np.zeros((count + len(vocabulary.objects), backbone.recipe.blocks[0]), np.float32)
    texts = [*map(attribute_prompt, vocabulary.attributes)]
    texts += [prompt([name]) for name in (*vocabulary.objects, ANY_OBJECT)]
    vectors = backbone.texts(texts) * np.float32(text.scale)
    vectors[:count] -= vectors[-1]
    return vectors[:-1]


def _mini_lm(names: Sequence[str]) -> Floats:
    require_train_extra("A backbone without a text tower", "torch", "transformers")
    import torch
    from tokenizers import Tokenizer
    from transformers import BertModel

    from composight_training.backbones.pretrained import load_pretrained

    for file in ("config.json", WEIGHTS_FILE):
        folder = fetch(SENTENCE_MODEL, file).parent
    model = load_pretrained(BertModel, folder)
    tokenizer = Tokenizer.from_file(str(fetch(SENTENCE_MODEL, "tokenizer.json")))
    tokenizer.enable_padding()  # To the longest name, where the file asks for 128 tokens.
    encodings = [
        tokenizer.encode_batch(list(names[i : i + 256])) for i in range(0, len(names), 256)
    ]
    sums = []
    with torch.inference_mode():
        for batch in encodings:
            ids = torch.tensor([encoding.ids for encoding in batch])
            mask = torch.tensor([encoding.attention_mask for encoding in batch])
            sums.append(
                (model(ids, attention_mask=mask).last_hidden_state * mask[..., None]).sum(1)
            )
    return torch.nn.functional.normalize(torch.cat(sums)).numpy()
