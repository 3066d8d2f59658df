"""`python -m tests.builtin_prompts` stores the vectors of the built-in model's prompts."""

from tempfile import TemporaryDirectory
from unittest.mock import patch

from composight_training.backbones import Backbone, backbone
from composight_training.backbones.builtin_prompts import store_vectors
from composight_training.pipeline.zero_shot import init_model

if __name__ == "__main__":
    with patch.object(backbone, "stored_vectors", return_value={}) as asked:
        with TemporaryDirectory() as folder:
            init_model(folder)
        texts = sorted({text for call in asked.call_args_list for text in call.args[1]})
        default = Backbone.prepare()
        store_vectors(default.recipe.weights, texts, default.texts(texts))
