"""Generated from openapi.yaml by `make clients`. Do not edit."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field


class Accuracy(BaseModel):
    """
    Of a model's open-world answer for each held-out image, from 0 to 1.

    An image whose label has several objects or a box scores the F1 of the objects found in it.
    """

    model: str
    compositions: float
    """The share whose object and attributes are all right."""
    objects: float
    attributes: float
    """The F1 score over all attributes."""


class AddedWord(BaseModel):
    name: str
    kind: Literal["attribute", "object"]
    group: str | None


class Alias(BaseModel):
    alias: str
    name: str


class AliasName(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
    )
    alias: str


class Aliases(BaseModel):
    aliases: list[Alias]


class AttributeGroup(BaseModel):
    pick: Literal["one", "at-most-one", "any"]
    values: list[str]
    applies_to: list[str] | None
    """Object groups; null for all of them."""


class Composition(BaseModel):
    label: str
    attributes: list[str]
    object: str
    origin: Literal["seen", "unseen", "new"]
    feasibility: float
    saved: bool


class CompositionWords(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
    )
    attributes: list[str] | None = None
    object: str


class Compositions(BaseModel):
    compositions: list[Composition]


class Conditions(BaseModel):
    """What an image must meet. Its words are its confirmed label's, or else the model's."""

    model_config = ConfigDict(
        extra="forbid",
    )
    attributes: list[str | list[str]] | None = None
    """It must have all of these, but only one of an inner list, or of rivals such as colours."""
    objects: list[str] | None = None
    """It must be one of these."""
    metadata: dict[str, Any] | None = Field(
        None, examples=[{"brand": ["Nike", "Puma"], "price": {"gte": 10, "lt": 50}}]
    )
    """
    For each field: a value, a list of which it must have one, or an object of tests.

    The tests are `gte`, `gt`, `lte`, `lt`, `not` and `exists`.
    """
    name: str | None = None
    """A part of its id."""
    labelled: bool | None = None
    """Whether it has a confirmed label."""


class Confidence(BaseModel):
    name: str
    probability: float


class Count(BaseModel):
    name: str
    count: int


class Devices(BaseModel):
    """Where each part really runs: `cpu`, `cuda`, or for the image index `milvus`."""

    encoder: str
    pathways: str
    composition_index: str
    image_index: str


class Difference(BaseModel):
    """A held-out image that the two models answer differently. Commas part several objects."""

    id: str
    thumbnail_url: str
    label: str
    current: str
    new: str


class Embedding(BaseModel):
    vector: list[float]
    """Of unit length, so that the inner product of two is their cosine."""
    fingerprint: str
    """Vectors can be compared only if this is the same."""


class Failure(BaseModel):
    id: str
    message: str


class FieldSummary(BaseModel):
    """`min` and `max` are null unless most values are numbers, or dates as seconds since 1970."""

    name: str
    images: int
    min: float | None
    max: float | None


class Filter(BaseModel):
    """Keeps the images that meet all of its parts."""

    model_config = ConfigDict(
        extra="forbid",
    )
    attributes: list[str | list[str]] | None = None
    """It must have all of these, but only one of an inner list, or of rivals such as colours."""
    objects: list[str] | None = None
    """It must be one of these."""
    metadata: dict[str, Any] | None = Field(
        None, examples=[{"brand": ["Nike", "Puma"], "price": {"gte": 10, "lt": 50}}]
    )
    """
    For each field: a value, a list of which it must have one, or an object of tests.

    The tests are `gte`, `gt`, `lte`, `lt`, `not` and `exists`.
    """
    name: str | None = None
    """A part of its id."""
    labelled: bool | None = None
    """Whether it has a confirmed label."""
    without: Conditions | None = None
    """Leave out the images that meet this."""


class Guess(BaseModel):
    label: str
    attributes: list[str]
    object: str


class Health(BaseModel):
    status: Literal["ok"]


class ImageChange(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
    )
    metadata: dict[str, Any]
    """A JSON merge patch: the fields that it names change, and null removes one."""


class ImageChanges(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
    )
    metadata_by_id: dict[str, dict[str, Any]]
    """For each id, a JSON merge patch of its metadata."""


class ImageLabel(BaseModel):
    """The first object of an image's label. GET /v1/labels/{id} has the whole of it."""

    label: str
    attributes: list[str]
    object: str
    confirmed: bool


class IndexingStatus(BaseModel):
    state: Literal["running", "done", "failed"]
    stage: str
    done: int
    total: int
    error: str | None
    failed: int
    """How many files were skipped; known once the folder is done."""
    failures: list[Failure]
    """The first 100 of them."""
    unsupported: dict[str, int] | None = {}
    """How many pictures were left out for their format, by extension."""


class Instance(BaseModel):
    """One labelled object of a photo."""

    label: str
    attributes: list[str]
    object: str
    box: list[float] | None
    """Left, top, right and bottom, as fractions of the upright photo."""


class KeptModel(BaseModel):
    id: str
    method: str
    fingerprint: str
    activated: AwareDatetime


class Label(BaseModel):
    """`label`, `attributes` and `object` are those of the first of its `instances`."""

    id: str
    """The image's."""
    thumbnail_url: str
    label: str
    attributes: list[str]
    object: str
    instances: list[Instance] | None = Field([], validate_default=True)
    confirmed: bool
    reviewed: bool
    updated: AwareDatetime
    version: str | None = ""
    """Changes whenever the label does. Pass it as `if_version`."""


class LabelCounts(BaseModel):
    """Over the whole gallery."""

    images: int
    labelled: int
    confirmed: int
    reviewed: int


class LabelDefaults(BaseModel):
    attributes: list[str]
    """Commonest first."""


class LabelPage(BaseModel):
    labels: list[Label]
    next: str | None
    """Pass it as `after` for the next page; null on the last."""
    counts: LabelCounts


class Match(BaseModel):
    """Where the image meets one phrase, and how likely that is."""

    label: str
    score: float
    box: list[float]
    """Left, top, right and bottom, as fractions of the upright photo."""


class ModelChoice(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
    )
    model: str
    """The id of a kept model, or the name of an offered one. Never a path."""


class Models(BaseModel):
    kept: list[KeptModel]
    """The active one first, then the one before it, and so on."""
    offered: list[str]
    """The model folders in COMPOSIGHT_MODELS_FOLDER, and the id of the latest model trained."""


class NewAlias(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
    )
    alias: str
    name: str
    """The name or parent that it stands for."""


class NewInstance(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
    )
    attributes: list[str] | None = None
    object: str
    box: list[float] | None = None
    """Left, top, right and bottom, as fractions of the upright photo."""


class NewLabel(BaseModel):
    """Either `object` with its `attributes`, or `instances`."""

    model_config = ConfigDict(
        extra="forbid",
    )
    attributes: list[str] | None = None
    object: str | None = None
    """Sets the first object. The label keeps its boxes and its other objects."""
    instances: list[NewInstance] | None = None
    """Every object of the photo, in place of all that the label held."""
    confirmed: bool | None = True
    """Whether a person chose it. Only confirmed labels train."""
    reviewed: bool | None = False
    """Whether it was checked a second time, which also confirms it."""
    if_version: str | None = None
    """The `version` of the label to replace, or `none` for no label. Any other gives a 409."""
    if_sha256: str | None = None
    """The `sha256` of the photo that was looked at. Any other gives a 409."""


class NewRule(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
    )
    attribute: str
    object: str
    allowed: bool


class NewWord(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
    )
    name: str
    kind: Literal["attribute", "object"]
    group: str | None = None
    """A group of its kind to join, whose `pick` and `applies_to` then hold for it."""


class Pair(BaseModel):
    attribute: str
    object: str
    feasibility: float
    masked: bool
    """Whether the model's threshold removes it from the open world."""


class PairWords(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
    )
    attribute: str
    object: str


class ParentCounts(BaseModel):
    attributes: list[Count]
    objects: list[Count]


class ParsedPhrase(BaseModel):
    label: str
    attributes: list[str]
    object: str | None
    excluded: list[str]
    other_words: list[str]


class Part(BaseModel):
    """How likely the image is to show one part of the query."""

    name: str
    kind: Literal["attribute", "object", "words", "like"]
    probability: float
    excluded: bool


class Phrase(BaseModel):
    """One thing to search for."""

    model_config = ConfigDict(
        extra="forbid",
    )
    attributes: list[str] | None = None
    object: str | None = None
    excluded: list[str] | None = None
    other_words: list[str] | None = None
    """Words outside the vocabulary."""


class Prediction(BaseModel):
    label: str
    attributes: list[str]
    object: str
    score: float
    """What the list is sorted by."""
    probability: float
    """The chance that it is right, counting the answers that the list or the vocabulary lacks."""
    feasibility: float
    """From -1 to 1."""
    origin: Literal["seen", "unseen", "new"]
    masked: bool
    """Whether the model's own threshold removes it from the open world."""


class PriceLimit(BaseModel):
    """The filter that words such as "under $50" became."""

    field: str
    gte: float | None
    gt: float | None
    lte: float | None
    lt: float | None


class Problem(BaseModel):
    """Why a request, or one image of it, failed."""

    type: str
    """`urn:composight:` and the kind of error; `about:blank` if `status` says it all"""
    title: str
    status: int
    detail: str
    """The cause and the remedy, for a person"""


class Reading(BaseModel):
    attributes: list[str]
    object: str | None
    excluded: list[str]
    other_words: list[str]
    """The words that are not in the vocabulary."""
    corrections: dict[str, str]
    """What each misspelt or translated word was read as."""
    choices: dict[str, list[str]]
    """For each parent that is no name itself, the names that it stands for."""


class Region(BaseModel):
    """One object of a photo."""

    label: str
    attributes: list[str]
    object: str
    probability: float
    box: list[float]
    """Left, top, right and bottom, as fractions of the upright photo."""


class Regions(BaseModel):
    regions: list[Region]
    """Best first. A model without regions gives the whole photo as the one object."""


class Rule(BaseModel):
    attribute: str
    object: str
    allowed: bool


class Rules(BaseModel):
    rules: list[Rule]


class SearchRequest(BaseModel):
    """Give the words as text in `q`, or taken apart, or as several `phrases`."""

    model_config = ConfigDict(
        extra="forbid",
    )
    q: str | None = ""
    """Words in any order. `not`, `without` or `-` before a word excludes it."""
    top_k: int | None = 5
    offset: int | None = 0
    min_score: float | None = None
    """Leave out hits whose `score` is lower, and count those that are left as the matches."""
    explain: bool | None = False
    """Give each hit its `parts`."""
    facets: bool | None = False
    """Count the words of the matches."""
    facet_by: list[str] | None = None
    """Count the matches' values of these metadata fields."""
    sort: str | None = None
    """
    List the matches by a metadata field: `price` rises and `-price` falls.

    `newest` and `oldest` go by when an image was added.
    """
    group_by: str | None = None
    """Give only the first hit for each value of this metadata field."""
    attributes: list[str] | None = None
    object: str | None = None
    excluded: list[str] | None = None
    other_words: list[str] | None = None
    """Words outside the vocabulary."""
    phrases: list[Phrase] | None = None
    """Each must be met by a different region of the photo."""
    like: str | None = None
    """The id of an image to start from; the words then say what to change."""
    box: list[float] | None = None
    """Search for the object in this part of `like`: left, top, right and bottom, from 0 to 1."""
    filter: Filter | None = None


class Session(BaseModel):
    access: Literal["read", "write"]
    keys_required: bool


class SkippedLabel(BaseModel):
    id: str
    """The image as the table names it."""
    message: str


class TaskStatus(BaseModel):
    state: Literal["running", "done", "failed"]
    stage: str
    done: int
    total: int
    error: str | None


class TrainingTask(BaseModel):
    state: Literal["running", "done", "failed", "cancelled"]
    stage: str
    done: int
    total: int
    error: str | None
    progress: float | None = 0
    """An estimate for the whole training, from 0 to 1. `done` and `total` are the stage's."""


class ValueCount(BaseModel):
    name: str
    count: int
    value: bool | int | float | str | None
    """As a filter takes it. `name` is the same as text."""


class Vocabulary(BaseModel):
    model: str
    attributes: list[str]
    objects: list[str]
    attribute_groups: dict[str, AttributeGroup]
    object_groups: dict[str, list[str]]
    aliases: dict[str, str]
    """The model's own, and those added that it has the words for."""
    attribute_parents: dict[str, list[str]]
    """Each parent's children. Group names are parents too."""
    object_parents: dict[str, list[str]]
    added_aliases: list[Alias]
    added: list[AddedWord]
    """The words that users added. They are in the lists above if the model can read them."""


class WordName(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
    )
    name: str
    kind: Literal["attribute", "object"]


class Comparison(BaseModel):
    trained_on: int
    held_out: int
    """How many confirmed labels were set aside to compare on."""
    current: Accuracy
    """The model that was in use when the training began."""
    new: Accuracy
    """Pass its `model` to POST /v1/model/switch to use it."""
    differences: list[Difference]
    """The first 24."""
    notes: list[str]
    finished: AwareDatetime | None = None


class Facets(BaseModel):
    """How many of the images, or of their groups, have each word and value, commonest first."""

    images: int
    attributes: list[Count]
    objects: list[Count]
    parents: ParentCounts
    """Words such as "footwear", which stand for others and are no tag themselves."""
    metadata: dict[str, list[ValueCount]]
    """The commonest 100 values of each field in `facet_by`."""
    fields: list[FieldSummary]
    """The images' metadata fields. Empty in the answer to a search."""


class Feasibility(BaseModel):
    model: str
    feasibility_threshold: float
    pairs: list[Pair]
    """The most feasible first."""
    more: bool


class Hit(BaseModel):
    id: str
    url: str
    thumbnail_url: str
    metadata: dict[str, Any]
    media_type: str
    width: int
    height: int
    size: int
    """Of the file, in bytes."""
    sha256: str
    source: str | None
    """The folder or feed it was indexed from; null for an upload, and for a read key."""
    added: AwareDatetime
    label: ImageLabel | None = None
    score: float
    """The probability of a match; for `like` alone, the similarity. It orders the list."""
    parts: list[Part]
    matches: list[Match]
    """One for each of the query's `phrases`, in order."""


class Image(BaseModel):
    id: str
    url: str
    thumbnail_url: str
    metadata: dict[str, Any]
    media_type: str
    width: int
    height: int
    size: int
    """Of the file, in bytes."""
    sha256: str
    source: str | None
    """The folder or feed it was indexed from; null for an upload, and for a read key."""
    added: AwareDatetime
    label: ImageLabel | None = None


class ImagePage(BaseModel):
    images: list[Image]
    next: str | None
    """Pass it as `after` for the next page; null on the last."""


class JobResult(BaseModel):
    id: str
    status: Literal["waiting", "added", "updated", "unchanged", "superseded", "failed"]
    """`superseded`: its id was written or deleted again while it waited, and that stands."""
    error: Problem | None


class LabelImport(BaseModel):
    labelled: int
    guesses: int
    """Stored unconfirmed, since the column `confirmed` was false."""
    unchanged: int
    failures: list[SkippedLabel]
    notes: list[str]
    """Which columns were read."""


class LabelTask(BaseModel):
    image: Image
    guess: Guess
    """For the whole photo."""
    certainty: float
    """The probability that the model has the object and all its attributes right."""
    label: Label | None
    """In the queue, one that nobody has confirmed yet."""
    regions: list[Region] | None = Field([], validate_default=True)
    """The objects found in the photo, best first. Empty for a model without regions."""
    single: bool | None = True
    """Whether the model takes the photo to be of one object, whatever else is in sight."""


class ModelStatus(BaseModel):
    id: str
    method: str
    backbone: str
    image_size: int
    precision: str
    fingerprint: str
    """Of the features. Models that share it are switched without decoding a photo."""
    text_tower: bool
    """Whether words outside the vocabulary can be searched for and added."""
    regions: bool
    """Whether the model finds each object of a photo, or sees the photo only as a whole."""
    calibrated: bool
    """Whether labels that it had not learnt from have corrected its probabilities."""
    feasibility_threshold: float
    metrics: dict[str, float]
    device: str
    """The encoder's, which does nearly all of the work."""
    devices: Devices
    gallery_size: int
    index_kind: str | None
    """`flat`, `compressed` or `milvus`; null while there is no index to search."""
    indexing: IndexingStatus | None
    """Of the folder given to `composight serve`."""
    switching: TaskStatus | None
    """The latest switch of models that this server was asked for."""


class ParsedQuery(BaseModel):
    """With several `phrases`, `attributes` and `object` are those of the first."""

    attributes: list[str]
    object: str | None
    excluded: list[str]
    other_words: list[str]
    """The words that are not in the vocabulary."""
    origin: Literal["seen", "unseen", "new"] | None
    """Null without an object."""
    suggestions: dict[str, list[str]]
    """The nearest known words to each unknown one."""
    ignored: list[str]
    """Unknown words that had no effect, because the model has no text tower."""
    phrases: list[ParsedPhrase]
    """The things that regions were searched for. Empty where whole photos were ranked."""
    alternatives: list[ParsedPhrase]
    """For a query with "or": an image needs to meet one of these."""
    price: PriceLimit | None
    corrections: dict[str, str]
    """What each misspelt or translated word was read as."""
    text_words: list[str]
    """The words that were found in the images' names or metadata."""


class Recognition(BaseModel):
    model: str
    open_world: bool
    """True also where the model declares no compositions, and so has no closed world."""
    feasibility_threshold: float
    """The model's own, whatever `min_feasibility` was."""
    predictions: list[Prediction]
    outside: Prediction | None = None
    """In the closed world: the best answer of all, if that is not on the list."""
    none: float | None = 0
    """The chance that the photo shows none of the vocabulary's objects."""
    attributes: list[Confidence]
    objects: list[Confidence]
    regions: list[Region] | None = None
    """With `regions=true`: each object of the photo, best first."""


class SearchResults(BaseModel):
    model: str
    query: ParsedQuery
    results: list[Hit]
    more: bool
    """Whether a further `offset` has results."""
    total: int
    """How many images match, or with `group_by` how many groups. Facets count the same."""
    total_exact: bool
    """False where a large gallery's matches were estimated."""
    match_score: float
    """The score from which a hit is a match. Those after the matches are the nearest others."""
    facets: Facets | None
    warnings: list[str]
    """What the request had that was ignored, or that no image has."""


class Training(BaseModel):
    available: bool
    """Always true: training needs no extra."""
    confirmed: int
    min_labels: int
    """The fewest confirmed labels that training takes."""
    task: TrainingTask | None
    """The latest training that this server was asked for."""
    comparison: Comparison | None
    """From the latest training that finished."""
    unfinished: AwareDatetime | None = None
    """When a later training began, if that is under way, failed or was stopped."""


class AddResult(BaseModel):
    id: str
    status: Literal["added", "updated", "unchanged", "failed"]
    image: Image | None
    error: Problem | None


class AddResults(BaseModel):
    results: list[AddResult]
    """One for each image, in the order sent."""


class DuplicateGroup(BaseModel):
    ids: list[str]
    """From the most pixels to the fewest."""
    images: list[Image]
    """The records of the first 100 of them."""


class Duplicates(BaseModel):
    groups: list[DuplicateGroup]
    """The largest first."""
    total: int
    """How many groups there are in all."""
    more: bool


class Job(BaseModel):
    id: str
    accepted: AwareDatetime
    finished: bool
    total: int
    done: int
    """The images that have a result, the failed ones included."""
    failed: int
    results: list[JobResult]
    """One for each image, in the order sent."""


class LabelQueue(BaseModel):
    tasks: list[LabelTask]
    counts: LabelCounts
