"""`manifest.json`: all that a model folder says of itself."""

import json
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from composight.errors import FormatVersionError, ModelError, VocabularyError
from composight.model.recipe import BACKBONE_FILES, CHECKSUMS_FILE, FeatureRecipe
from composight.vocabulary import Vocabulary
from composight.vocabulary.composition import Composition

FORMAT_VERSION = 2  # For a model that is factorised or has regions. Any other is version 1.
MANIFEST = "manifest.json"
BACKBONE = "backbone"
VISUAL = "visual.onnx"
COMPOSER = "composer.onnx"
ARRAYS = "arrays.safetensors"
CARD = "README.md"
TRAINED_ON = "trained-on.txt"  # The content hashes of the images that it learned from.
MODEL_FILES = (
    *(MANIFEST, VISUAL, COMPOSER, ARRAYS, CARD, TRAINED_ON),
    *(f"{BACKBONE}/{name}" for name in (*BACKBONE_FILES, CHECKSUMS_FILE)),
)


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Softmax(_Frozen):
    """A prediction's probability is `ceiling` × the softmax of the scores over `temperature`.

    The ceiling is below 1 where the truth is at times not among the candidates at all.
    """

    temperature: float = 1.0
    ceiling: float = 1.0


class Ranking(_Frozen):
    """How images are ranked for a declared composition.

    `joint` is the share of log P(composition | image); the sum of log P(word | image) has the rest.
    `curve` turns the result into a probability (see `composight.search.ranking.curve_terms`).
    """

    joint: float = 0.5
    curve: tuple[float, float, float] = (1.0, 3.5, 0.0)


class Factorised(_Frozen):
    """The visual pathway gives a logit for each word, and a score is a log-probability.

    `other_margin` is how many nats the text tower must prefer objects outside the vocabulary by,
    for an image to be as likely to show one of those. `calibrated_on` counts held-out labels.
    `coverage` is the share of images that the vocabulary is expected to have all the words for.
    """

    other_margin: float
    calibrated_on: int = 0
    coverage: float = 1.0


class RegionSettings(_Frozen):
    """How regions are scored, besides the heads' weights.

    An object's logit is `object_scale` times the text tower's, plus `context` times the whole
    photo's, plus `salience` times the logarithm of the region's share of the attention. The softmax
    of those ranks well, but is too flat: the probability is sigmoid(`slope` × its log + `offset`).
    """

    object_scale: float = 0.35
    attribute_scale: float = 1.2
    context: float = 0.13
    salience: float = 0.45
    slope: float = 1.6
    offset: float
    margin: float = 2.5
    """How far the text tower must prefer an optional attribute to none."""
    whole: float = 0.6
    """The weight of the whole photo against its regions, where it shows several objects."""
    scenery: tuple[str, ...] = ()
    """Objects that are searched for, but are not named among a photo's objects."""


class Manifest(_Frozen):
    """`bias` and `open_bias` are added to the score of each composition that is not seen.

    With `open_world`, the declared compositions are only examples, so the model always answers in
    the open world.
    """

    format_version: int = 1
    id: str
    method: str
    seed: int
    fingerprint: str
    recipe: FeatureRecipe
    vocabulary: Vocabulary
    seen: tuple[Composition, ...]
    unseen: tuple[Composition, ...]
    max_attributes: int
    open_world: bool = False
    bias: float = 0.0
    open_bias: float = 0.0
    feasibility_threshold: float = 0.0
    softmax: Softmax = Softmax()
    open_softmax: Softmax = Softmax()
    ranking: Ranking = Ranking()
    regions: RegionSettings | None = Field(None, exclude_if=lambda value: value is None)
    factorised: Factorised | None = Field(None, exclude_if=lambda value: value is None)
    metrics: dict[str, float] = {}
    notes: tuple[str, ...] = ()
    checksums: dict[str, str] = {}

    @property
    def calibrated(self) -> bool:
        """Whether labels that it had not learnt from were used to correct its probabilities."""
        if self.factorised:
            return self.factorised.calibrated_on > 0
        return self.softmax != Softmax()


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise ModelError(
            f"{folder} is not a model folder: it has no {MANIFEST}. "
            "Make one with `composight train` or `composight init`."
        )
    try:
        content = json.loads(path.read_bytes())
        version = content["format_version"]
        if version > FORMAT_VERSION:
            raise FormatVersionError(
                f"The model in {folder} has format version {version}, and this Composight reads "
                f"up to {FORMAT_VERSION}. Upgrade Composight."
            )
        return Manifest.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise ModelError(f"{path} is damaged: {field}: {first['msg']}.") from error
    except (OSError, ValueError, KeyError, TypeError, VocabularyError) as error:
        raise ModelError(f"{path} cannot be read: {type(error).__name__}: {error}") from error
