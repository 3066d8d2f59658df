"""What programs written for the first release may use. Add to these lists, and never remove."""

import importlib
import inspect
import subprocess
import sys
from operator import attrgetter

import pytest

from composight_index import Gallery

# What each package exported, and each module that the docs showed.
RELEASED = {
    "composight": "AddedWord ComposightError Composition Confidence Customisation PairRule "
    "Prediction Query Recognition Recognizer Vocabulary",
    "composight.errors": "ComposightError InvalidInputError VocabularyError UnknownWordError "
    "QueryError DatasetError ConfigError ImageError ImageTooLargeError UnsupportedImageError "
    "DamagedImageError SetAsideError NotFoundError ConflictError ModelError FormatVersionError "
    "StorageError StorageFullError UnavailableError DeviceError MissingExtraError",
    "composight.images": "EXTENSIONS MAX_BYTES MAX_PIXELS MAX_SIDE THUMBNAIL_SIZE ImageInfo "
    "ImageSource decode inspect read thumbnail",
    "composight_index": "MAX_DEPTH MAX_ID_BYTES MAX_METADATA_BYTES MAX_PAGE Engines Export Facets "
    "Failure Filter FoundFile Gallery Hit ImageRecord Job JobResult JobStatus Jobs KeptModel Label "
    "LabelCounts LabelTask Labels Page PutResult Scan SearchResult StoredFile SyncReport Upload "
    "backup migrate restore run_worker scan_folder",
    "composight_training.backbones": "DEFAULT_BACKBONE PROFILES Backbone encode_words",
    "composight_training.blend": "train_blend",
    "composight_training.datasets": "Dataset Finding Sample Split check_dataset read_dataset "
    "usable_samples",
    "composight_training.evaluation": "Evaluation evaluate",
    "composight_training.export": "check_destination export_model",
    "composight_training.pipeline": "train",
    "composight_training.problem": "Problem",
    "composight_service.openapi": "describe_api",
    "composight_service.routes": "ROUTERS",
    "composight_cli.opening": "builtin_folder",
    "composight_client": "AsyncClient Client FolderReport ImageSource errors models",
}
# Each with its parameters. More may follow them.
GALLERY = {
    "open": "data model default_model activate device engines encode on_progress",
    "put": "id data metadata",
    "add_many": "uploads",
    "sync": "folder on_progress stop",
    "images": "after limit",
    "search": "query top_k offset min_score like filter explain facets",
    "facets": "filter",
    "add_word": "word",
    "remove_word": "name kind",
    "set_rule": "attribute object allowed",
    "remove_rule": "attribute object",
    "switch": "model on_progress",
    "switch_back": "on_progress",
    **dict.fromkeys(["get", "delete", "file", "thumbnail"], "id"),
    **dict.fromkeys(["save_composition", "remove_composition"], "attributes object"),
    **dict.fromkeys(["close", "current", "version", "count", "health", "models"], ""),
}


def begins_with(function, names):
    return list(inspect.signature(function).parameters)[: len(names.split())] == names.split()


@pytest.mark.parametrize("module", RELEASED)
def test_every_released_name_imports(module):
    imported = importlib.import_module(module)
    assert [name for name in RELEASED[module].split() if not hasattr(imported, name)] == []


def test_the_gallery_has_its_released_members(tiny_model, tmp_path):
    with Gallery.open(tmp_path, tiny_model) as gallery:
        changed = [n for n, names in GALLERY.items() if not begins_with(getattr(gallery, n), names)]
        assert changed == []
        assert all(attrgetter("recognizer", "customisation", "jobs", "labels")(gallery))
        assert (gallery.index_kind, gallery.models()) == ("flat", gallery.models.kept())
        assert gallery.index_device in ("cpu", "cuda")


def test_exported_training_functions_keep_their_parameters():
    from composight_training.export import export_model
    from composight_training.methods.default import train_blend

    assert begins_with(export_model, "pathways problem backbone out method seed notes open_world")
    assert begins_with(train_blend, "problem backbone config run")


@pytest.mark.parametrize("package", ["", "_index", "_service", "_training"])
def test_a_moved_module_is_the_same_under_both_paths(package):
    package = f"composight{package}"
    for old, new in importlib.import_module(f"{package}.moved_modules").MOVED.items():
        module = importlib.import_module(f"{package}.{old}")
        assert module is importlib.import_module(f"{package}.{new}")
        assert module.__spec__.name == f"{package}.{new}"


def test_an_old_path_may_be_a_programs_first_import():
    code = "from composight.manifest import Manifest; print(Manifest.__module__)"
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output == "composight.model.manifest\n"
