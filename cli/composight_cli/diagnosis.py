"""The checks of `composight doctor`. None of them makes a model or a gallery."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image

from composight.errors import ComposightError, DeviceError, MissingExtraError, UnavailableError
from composight.model import Model
from composight.model.integrity import has_checksums, verify_model
from composight.model.manifest import BACKBONE, MANIFEST
from composight.parallel import cpu_count
from composight.recognition.recognizer import Recognizer
from composight.vectors.flat_index import GPU_MAX_K, FlatIndex
from composight_cli.opening import builtin_folder, open_gallery, open_store
from composight_index import Failure
from composight_index.settings import GallerySettings
from composight_index.storage.store import has_gallery

Verdict = Literal["ok", "skip", "FAIL"]
Outcome = tuple[Verdict, str]

_LEAST_COSINE = 0.99
_SAMPLED_IMAGES = 1000
_LISTED_FAULTS = 20


class Finding(NamedTuple):
    verdict: Verdict
    check: str
    detail: str


def diagnose(settings: GallerySettings, all_images: bool = False) -> list[Finding]:
    doctor = _Doctor(settings)
    checks: dict[str, Callable[[], Outcome]] = {
        "Composight": lambda: ("ok", f"{metadata.version('composight')}, on {cpu_count()} cores"),
        "ONNX Runtime": lambda: _one_of("onnxruntime", "onnxruntime-gpu"),
        "FAISS": lambda: _one_of("faiss-cpu", "faiss-gpu"),
        "cuDNN": _check_cudnn,
        "train extra": lambda: _optional("torch", "the papers' methods and timm backbones"),
        "heic extra": lambda: _optional("pillow_heif", "HEIC photos"),
        "Gallery": doctor.check_gallery,
        "Kept models": doctor.check_kept_models,
        "Stored images": lambda: doctor.check_images(None if all_images else _SAMPLED_IMAGES),
        "Model": doctor.check_model,
        "Encoder on the GPU": doctor.compare_encoders,
        "Index on the GPU": doctor.compare_indexes,
        "Redis": doctor.check_redis,
    }
    findings = []
    for name, check in checks.items():
        try:
            verdict, detail = check()
        except DeviceError as error:
            verdict, detail = "FAIL" if settings.device == "cuda" else "skip", str(error)
        except (ComposightError, OSError) as error:
            verdict, detail = "FAIL", str(error)
        findings.append(Finding(verdict, name, detail))
    return findings


def _installed(*distributions: str) -> list[str]:
    installed = []
    for name in distributions:
        with suppress(metadata.PackageNotFoundError):
            installed.append(f"{name} {metadata.version(name)}")
    return installed


def _one_of(*distributions: str) -> Outcome:
    installed = _installed(*distributions)
    if not installed:
        raise MissingExtraError("Not installed. Install composight[cpu] or composight[gpu].")
    if len(installed) > 1:
        both = " and ".join(installed)
        return "FAIL", f"{both} overwrite each other. Uninstall both, then install one."
    return "ok", installed[0]


def _check_cudnn() -> Outcome:
    """The gpu extra brings the one for CUDA 12, and torch from 2.11 the one for CUDA 13."""
    installed = _installed("nvidia-cudnn-cu12", "nvidia-cudnn-cu13")
    if len(installed) > 1:
        both = " and ".join(installed)
        return "FAIL", f"{both} overwrite each other. Install afresh, with 'torch<2.11'."
    return ("ok", installed[0]) if installed else ("skip", "Needed only on a GPU.")


def _optional(module: str, use: str) -> Outcome:
    return ("ok", "installed") if find_spec(module) else ("skip", f"Needed only for {use}.")


def _listed(faults: Sequence[Failure]) -> str:
    """The first in full, since the remedy is the same for all."""
    others = [repr(fault.id) for fault in faults[1 : _LISTED_FAULTS + 1]]
    more = f" {len(faults) - 1:,} more are damaged, such as {', '.join(others)}." if others else ""
    return faults[0].message + more


def _test_images() -> list[Image.Image]:
    """Smooth blotches of colour, which are nearer to photos than noise is."""
    blotches = np.random.default_rng(0).integers(0, 256, (8, 6, 6, 3), dtype=np.uint8)
    return [Image.fromarray(each).resize((256, 256)) for each in blotches]


class _Doctor:
    def __init__(self, settings: GallerySettings) -> None:
        self._settings = settings
        self._model: Path | None = settings.model
        self._store_opens = False
        self._on_cpu: Recognizer | None = None

    def check_gallery(self) -> Outcome:
        if not has_gallery(self._settings.data, self._settings.engines):
            return "skip", f"There is none in {self._settings.data} yet."
        with open_store(self._settings) as store:
            store.database.check()
            self._store_opens = True
            if store.database.state().model is None:
                return "skip", "It has no model yet, and so no images."
        settings = self._settings.model_copy(update={"model": None, "device": "cpu"})
        with open_gallery(settings, lambda *_: None, activate=False) as gallery:
            self._model = self._model or gallery.recognizer.model.path
            if faults := [f"{part}: {cause}" for part, cause in gallery.health().items() if cause]:
                return "FAIL", " ".join(faults)
            free = shutil.disk_usage(settings.data).free / 1e9
            return "ok", f"{gallery.images.count()} images, {free:.1f} GB free"

    def check_kept_models(self) -> Outcome:
        if not self._store_opens:
            return "skip", "There is no gallery to read."
        with open_store(self._settings) as store:
            if faults := store.models.faults(reread=True):
                advice = "`composight models --remove ID` deletes one that is not active."
                return "FAIL", f"{_listed(faults)} {advice}"
            return "ok", f"{len(store.models.all())}, each as its checksums say"

    def check_images(self, limit: int | None) -> Outcome:
        if not self._store_opens:
            return "skip", "There is no gallery to read."
        with open_store(self._settings) as store:
            if faults := list(store.images.faults(limit)):
                return "FAIL", _listed(faults)
            count = store.database.state().images
        if limit and count > limit:
            return "ok", f"a sample of {limit:,} match their hashes; --all-images reads the rest"
        return "ok", f"all {count:,} match their hashes"

    def check_model(self) -> Outcome:
        folder = self._model or builtin_folder()
        if self._model is None and not (folder / MANIFEST).is_file():
            return "skip", "The built-in one is not made yet; name another with --model."
        verify_model(folder, reread=True)
        recognizer = Recognizer.load(folder, "cpu")
        recognizer.recognize(_test_images()[0])
        self._on_cpu = recognizer
        unchecked = "" if has_checksums(folder / BACKBONE) else "; its backbone has no checksums"
        return "ok", f"{recognizer.model.id} in {folder} answers on the CPU{unchecked}"

    def compare_encoders(self) -> Outcome:
        if self._on_cpu is None:
            return "skip", "There is no working model to compare with."
        pair = self._on_cpu.model.encoder, Model.load(self._on_cpu.model.path, "cuda").encoder
        pixels = np.stack([pair[0].prepare(image) for image in _test_images()])
        features = [encoder.encode(pixels) for encoder in pair]
        cpu, gpu = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in features)
        cosine = float((cpu * gpu).sum(axis=1).min())
        best = [
            [self._on_cpu.recognize_features(row, top_k=1).predictions[0].label for row in each]
            for each in features
        ]
        same = sum(left == right for left, right in zip(*best, strict=True))
        detail = f"cosine to the CPU's features {cosine:.4f}; {same} of {len(pixels)} tags the same"
        return "ok" if cosine >= _LEAST_COSINE else "FAIL", detail

    def compare_indexes(self) -> Outcome:
        pair = FlatIndex(64, "cpu"), FlatIndex(64, "cuda")
        random = np.random.default_rng(0)
        vectors = random.standard_normal((2 * GPU_MAX_K, 64), dtype=np.float32)
        for index in pair:
            index.add(np.arange(len(vectors)), vectors)
        sparse = random.random(len(vectors)) < 0.01
        for k, keep in ((10, None), (10, sparse), (GPU_MAX_K + 1, None)):
            cpu, gpu = (index.search(vectors[0], k, keep)[1] for index in pair)
            if cpu.shape != gpu.shape or not np.allclose(cpu, gpu, atol=1e-3):
                return "FAIL", f"Its best {k} differ from the CPU's."
        if pair[1].device != "cuda":
            return "FAIL", "The GPU ran out of memory."
        return "ok", "agrees with the CPU, also with a filter and a large k"

    def check_redis(self) -> Outcome:
        if self._settings.redis_url is None:
            return "skip", "COMPOSIGHT_REDIS_URL is not set."
        import redis

        url = str(self._settings.redis_url)
        try:
            with redis.Redis.from_url(url, socket_timeout=2, socket_connect_timeout=2) as client:
                client.ping()
        except redis.RedisError as error:
            raise UnavailableError(str(error)) from error
        return "ok", "answers"
