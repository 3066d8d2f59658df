"""Generated from openapi.yaml by `make clients`. Do not edit."""

from collections.abc import Mapping
from typing import Any, Literal

from composight_client import models
from composight_client._calls import Call, Series, nothing, pages, segment
from composight_client._methods import iteration, operation
from composight_client._uploads import ImageSource


class Operations:
    @operation
    def search(
        self,
        q: str = "",
        *,
        top_k: int = 5,
        offset: int = 0,
        min_score: float | None = None,
        explain: bool = False,
        facets: bool = False,
        with_attribute: list[str] | tuple[str, ...] | None = None,
        with_object: list[str] | tuple[str, ...] | None = None,
        like: str | None = None,
    ) -> Call[models.SearchResults]:
        """The images that best match a text, such as `red wallet not striped`."""
        return Call(
            "GET",
            "/v1/search",
            models.SearchResults.model_validate_json,
            query={
                "q": q,
                "top_k": top_k,
                "offset": offset,
                "min_score": min_score,
                "explain": explain,
                "facets": facets,
                "with_attribute": with_attribute,
                "with_object": with_object,
                "like": like,
            },
        )

    @iteration
    def iter_search(
        self,
        q: str = "",
        *,
        min_score: float | None = None,
        explain: bool = False,
        with_attribute: list[str] | tuple[str, ...] | None = None,
        with_object: list[str] | tuple[str, ...] | None = None,
        like: str | None = None,
        page_size: int = 100,
    ) -> Series[models.Hit]:
        """The `results` of every page of `search`. Each page is fetched when it is reached."""
        return pages(
            Call(
                "GET",
                "/v1/search",
                models.SearchResults.model_validate_json,
                query={
                    "q": q,
                    "top_k": page_size,
                    "min_score": min_score,
                    "explain": explain,
                    "with_attribute": with_attribute,
                    "with_object": with_object,
                    "like": like,
                },
            ),
            "results",
        )

    @operation
    def search_structured(
        self,
        q: str = "",
        *,
        top_k: int = 5,
        offset: int = 0,
        min_score: float | None = None,
        explain: bool = False,
        facets: bool = False,
        attributes: list[str] | tuple[str, ...] | None = None,
        object: str | None = None,
        excluded: list[str] | tuple[str, ...] | None = None,
        other_words: list[str] | tuple[str, ...] | None = None,
        like: str | None = None,
        filter: models.Filter | None = None,
    ) -> Call[models.SearchResults]:
        """A search with its words taken apart, or with a filter on metadata."""
        return Call(
            "POST",
            "/v1/search",
            models.SearchResults.model_validate_json,
            body={
                "q": q,
                "top_k": top_k,
                "offset": offset,
                "min_score": min_score,
                "explain": explain,
                "facets": facets,
                "attributes": attributes,
                "object": object,
                "excluded": excluded,
                "other_words": other_words,
                "like": like,
                "filter": filter,
            },
        )

    @operation
    def search_by_photo(
        self,
        image: ImageSource,
        q: str = "",
        *,
        top_k: int = 5,
        offset: int = 0,
        min_score: float | None = None,
        explain: bool = False,
        facets: bool = False,
        with_attribute: list[str] | tuple[str, ...] | None = None,
        with_object: list[str] | tuple[str, ...] | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Call[models.SearchResults]:
        """Images like an uploaded photo, changed as `q` says. The photo is not stored."""
        return Call(
            "POST",
            "/v1/search/photo",
            models.SearchResults.model_validate_json,
            query={
                "q": q,
                "top_k": top_k,
                "offset": offset,
                "min_score": min_score,
                "explain": explain,
                "facets": facets,
                "with_attribute": with_attribute,
                "with_object": with_object,
            },
            body={"metadata": metadata},
            images={"image": image},
        )

    @operation
    def get_facets(self) -> Call[models.Facets]:
        """How often each word is predicted over the whole gallery."""
        return Call("GET", "/v1/facets", models.Facets.model_validate_json)

    @operation
    def filter_facets(
        self,
        *,
        attributes: list[str] | tuple[str, ...] | None = None,
        objects: list[str] | tuple[str, ...] | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Call[models.Facets]:
        """How often each word is predicted over the images that a filter keeps."""
        return Call(
            "POST",
            "/v1/facets",
            models.Facets.model_validate_json,
            body={"attributes": attributes, "objects": objects, "metadata": metadata},
        )

    @operation
    def recognize(
        self,
        image: ImageSource,
        *,
        top_k: int = 5,
        open_world: bool = False,
        min_feasibility: float | None = None,
    ) -> Call[models.Recognition]:
        """The best compositions for the image in the form field `image`, or in the raw body."""
        return Call(
            "POST",
            "/v1/recognize",
            models.Recognition.model_validate_json,
            query={"top_k": top_k, "open_world": open_world, "min_feasibility": min_feasibility},
            images={"image": image},
        )

    @operation
    def put_image(
        self, id: str, image: ImageSource, *, metadata: Mapping[str, Any] | None = None
    ) -> Call[models.Image]:
        """Add or replace an image. By the time of the answer it is durable and searchable."""
        return Call(
            "PUT",
            f"/v1/images/{segment(id)}",
            models.Image.model_validate_json,
            body={"metadata": metadata},
            images={"image": image},
        )

    @operation
    def get_image(self, id: str) -> Call[models.Image]:
        """What is stored about an image."""
        return Call("GET", f"/v1/images/{segment(id)}", models.Image.model_validate_json)

    @operation
    def delete_image(self, id: str) -> Call[None]:
        """Remove an image from the gallery. A file that it was indexed from is left alone."""
        return Call("DELETE", f"/v1/images/{segment(id)}", nothing)

    @operation
    def add_images(
        self, images: Mapping[str, ImageSource], *, metadata: Mapping[str, Any] | None = None
    ) -> Call[models.AddResults]:
        """Add many images, each under its file name. A bad one fails alone.  Once any is stored
        the answer is 200, and a full disk or an outage fails only the rest."""
        return Call(
            "POST",
            "/v1/images",
            models.AddResults.model_validate_json,
            body={"metadata": metadata},
            images=images,
        )

    @operation
    def list_images(self, *, limit: int = 100, after: str | None = None) -> Call[models.ImagePage]:
        """One page of the gallery."""
        return Call(
            "GET",
            "/v1/images",
            models.ImagePage.model_validate_json,
            query={"limit": limit, "after": after},
        )

    @iteration
    def iter_images(self, *, page_size: int = 100) -> Series[models.Image]:
        """The `images` of every page of `list_images`. Each page is fetched when it is reached."""
        return pages(
            Call(
                "GET",
                "/v1/images",
                models.ImagePage.model_validate_json,
                query={"limit": page_size},
            ),
            "images",
        )

    @operation
    def get_file(self, id: str) -> Call[bytes]:
        """The image as it was stored."""
        return Call("GET", f"/v1/files/{segment(id)}", bytes)

    @operation
    def get_thumbnail(self, id: str) -> Call[bytes]:
        """A small upright JPEG of the image."""
        return Call("GET", f"/v1/thumbnails/{segment(id)}", bytes)

    @operation
    def submit_job(
        self, images: Mapping[str, ImageSource], *, metadata: Mapping[str, Any] | None = None
    ) -> Call[models.Job]:
        """Accept many images, each under its file name, to be added later. The job is durable."""
        return Call(
            "POST",
            "/v1/jobs",
            models.Job.model_validate_json,
            body={"metadata": metadata},
            images=images,
        )

    @operation
    def get_job(self, id: str) -> Call[models.Job]:
        """A job's progress, and what has become of each image."""
        return Call("GET", f"/v1/jobs/{segment(id)}", models.Job.model_validate_json)

    @operation
    def save_composition(
        self, *, attributes: list[str] | tuple[str, ...] | None = None, object: str
    ) -> Call[models.Composition]:
        """Put a composition of known words into the closed world. Saving it twice is harmless."""
        return Call(
            "POST",
            "/v1/compositions",
            models.Composition.model_validate_json,
            body={"attributes": attributes, "object": object},
        )

    @operation
    def list_compositions(self, *, saved: bool | None = None) -> Call[models.Compositions]:
        """The closed world: the compositions that the model declares, and the saved ones."""
        return Call(
            "GET",
            "/v1/compositions",
            models.Compositions.model_validate_json,
            query={"saved": saved},
        )

    @operation
    def remove_composition(
        self, *, attributes: list[str] | tuple[str, ...] | None = None, object: str
    ) -> Call[None]:
        """Remove a saved composition."""
        return Call(
            "DELETE", "/v1/compositions", nothing, body={"attributes": attributes, "object": object}
        )

    @operation
    def get_vocabulary(self) -> Call[models.Vocabulary]:
        """The attributes and objects, in their groups."""
        return Call("GET", "/v1/vocabulary", models.Vocabulary.model_validate_json)

    @operation
    def add_word(
        self, *, name: str, kind: Literal["attribute", "object"], group: str | None = None
    ) -> Call[models.AddedWord]:
        """Add an attribute or object, which the text tower reads for the model."""
        return Call(
            "POST",
            "/v1/vocabulary/words",
            models.AddedWord.model_validate_json,
            body={"name": name, "kind": kind, "group": group},
        )

    @operation
    def remove_word(self, *, name: str, kind: Literal["attribute", "object"]) -> Call[None]:
        """Remove an added word."""
        return Call("DELETE", "/v1/vocabulary/words", nothing, body={"name": name, "kind": kind})

    @operation
    def get_feasibility(
        self,
        *,
        attribute: str | None = None,
        object: str | None = None,
        limit: int = 1000,
        offset: int = 0,
    ) -> Call[models.Feasibility]:
        """How plausible each attribute is with an object, or each object with an attribute."""
        return Call(
            "GET",
            "/v1/feasibility",
            models.Feasibility.model_validate_json,
            query={"attribute": attribute, "object": object, "limit": limit, "offset": offset},
        )

    @iteration
    def iter_feasibility(
        self, *, attribute: str | None = None, object: str | None = None, page_size: int = 100
    ) -> Series[models.Pair]:
        """The `pairs` of every page of `get_feasibility`. Each page is fetched when it is
        reached."""
        return pages(
            Call(
                "GET",
                "/v1/feasibility",
                models.Feasibility.model_validate_json,
                query={"attribute": attribute, "object": object, "limit": page_size},
            ),
            "pairs",
        )

    @operation
    def list_rules(self) -> Call[models.Rules]:
        """The pairs that users have allowed or forbidden."""
        return Call("GET", "/v1/feasibility/rules", models.Rules.model_validate_json)

    @operation
    def set_rule(self, *, attribute: str, object: str, allowed: bool) -> Call[models.Rule]:
        """Allow or forbid an attribute with an object, whatever the model estimates."""
        return Call(
            "PUT",
            "/v1/feasibility/rules",
            models.Rule.model_validate_json,
            body={"attribute": attribute, "object": object, "allowed": allowed},
        )

    @operation
    def remove_rule(self, *, attribute: str, object: str) -> Call[None]:
        """Give a pair back its estimated feasibility."""
        return Call(
            "DELETE",
            "/v1/feasibility/rules",
            nothing,
            body={"attribute": attribute, "object": object},
        )

    @operation
    def set_label(
        self,
        id: str,
        *,
        attributes: list[str] | tuple[str, ...] | None = None,
        object: str,
        confirmed: bool = True,
        reviewed: bool = False,
    ) -> Call[models.Label]:
        """Give an image a label of known words, in place of any that it had."""
        return Call(
            "PUT",
            f"/v1/labels/{segment(id)}",
            models.Label.model_validate_json,
            body={
                "attributes": attributes,
                "object": object,
                "confirmed": confirmed,
                "reviewed": reviewed,
            },
        )

    @operation
    def get_label(self, id: str) -> Call[models.Label]:
        """An image's label."""
        return Call("GET", f"/v1/labels/{segment(id)}", models.Label.model_validate_json)

    @operation
    def delete_label(self, id: str) -> Call[None]:
        """Remove an image's label. The image stays."""
        return Call("DELETE", f"/v1/labels/{segment(id)}", nothing)

    @operation
    def list_labels(
        self,
        *,
        confirmed: bool | None = None,
        reviewed: bool | None = None,
        limit: int = 100,
        after: str | None = None,
    ) -> Call[models.LabelPage]:
        """One page of the labels."""
        return Call(
            "GET",
            "/v1/labels",
            models.LabelPage.model_validate_json,
            query={"confirmed": confirmed, "reviewed": reviewed, "limit": limit, "after": after},
        )

    @iteration
    def iter_labels(
        self, *, confirmed: bool | None = None, reviewed: bool | None = None, page_size: int = 100
    ) -> Series[models.Label]:
        """The `labels` of every page of `list_labels`. Each page is fetched when it is reached."""
        return pages(
            Call(
                "GET",
                "/v1/labels",
                models.LabelPage.model_validate_json,
                query={"confirmed": confirmed, "reviewed": reviewed, "limit": page_size},
            ),
            "labels",
        )

    @operation
    def get_label_queue(self, *, limit: int = 20, offset: int = 0) -> Call[models.LabelQueue]:
        """The images without a confirmed label, least certain first, with the model's guesses."""
        return Call(
            "GET",
            "/v1/label-queue",
            models.LabelQueue.model_validate_json,
            query={"limit": limit, "offset": offset},
        )

    @operation
    def get_label_defaults(self, *, object: str) -> Call[models.LabelDefaults]:
        """The attributes that more than half of an object's confirmed images have."""
        return Call(
            "GET",
            "/v1/label-defaults",
            models.LabelDefaults.model_validate_json,
            query={"object": object},
        )

    @operation
    def export_labels(self) -> Call[bytes]:
        """The confirmed labels as a zipped data set: labels.csv, vocabulary.yaml and the images."""
        return Call("GET", "/v1/label-export", bytes)

    @operation
    def get_training(self) -> Call[models.Training]:
        """The progress of the training, and how its model compares with the current one."""
        return Call("GET", "/v1/training", models.Training.model_validate_json)

    @operation
    def start_training(self) -> Call[models.Training]:
        """Train in a separate process. The gallery keeps its model until it is told to switch."""
        return Call("POST", "/v1/training", models.Training.model_validate_json)

    @operation
    def cancel_training(self) -> Call[models.Training]:
        """Stop the training, if one is under way."""
        return Call("DELETE", "/v1/training", models.Training.model_validate_json)

    @operation
    def get_model(self) -> Call[models.ModelStatus]:
        """The model, the devices in use, the gallery's size, and the progress of long work."""
        return Call("GET", "/v1/model", models.ModelStatus.model_validate_json)

    @operation
    def list_models(self) -> Call[models.Models]:
        """The models that can be switched to."""
        return Call("GET", "/v1/models", models.Models.model_validate_json)

    @operation
    def remove_model(self, id: str) -> Call[None]:
        """Delete the gallery's copy of a kept model, other than the active one."""
        return Call("DELETE", f"/v1/models/{segment(id)}", nothing)

    @operation
    def switch_model(self, *, model: str) -> Call[models.ModelStatus]:
        """Switch to another model. The present one answers until the new one's index is ready."""
        return Call(
            "POST",
            "/v1/model/switch",
            models.ModelStatus.model_validate_json,
            body={"model": model},
        )

    @operation
    def switch_model_back(self) -> Call[models.ModelStatus]:
        """Switch to the model that was in use before this one."""
        return Call("POST", "/v1/model/switch-back", models.ModelStatus.model_validate_json)

    @operation
    def get_session(self) -> Call[models.Session]:
        """What the caller may do. The answer is 401 where a key is needed and none was sent."""
        return Call("GET", "/v1/session", models.Session.model_validate_json)

    @operation
    def check_health(self) -> Call[models.Health]:
        """Succeeds while the process answers at all."""
        return Call("GET", "/healthz", models.Health.model_validate_json)

    @operation
    def check_ready(self) -> Call[models.Health]:
        """Fails while the inference worker, the database, the file store or the index is down."""
        return Call("GET", "/readyz", models.Health.model_validate_json)

    @operation
    def get_metrics(self) -> Call[str]:
        """Prometheus metrics."""
        return Call("GET", "/metrics", bytes.decode)
