"""Load a transformers model without its progress bars and reports."""

from pathlib import Path
from typing import Any

import torch
from transformers.utils import logging

from composight.errors import ModelError


def load_pretrained(model_class: Any, folder: Path) -> Any:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        model, report = model_class.from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True, output_loading_info=True
        )
    except Exception as error:  # safetensors, JSON and shape errors share no base class.
        raise ModelError(f"The model in {folder} cannot be loaded: {error}") from error
    if report["missing_keys"]:  # They would be left random.
        raise ModelError(f"The model in {folder} lacks {min(report['missing_keys'])}.")
    return model.eval().requires_grad_(False)
