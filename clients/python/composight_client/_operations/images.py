"""The gallery's images, and the jobs that add them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal

from composight_client import models
from composight_client._calls import NOTHING, Call, Series, pages, segment
from composight_client._operations.sender import Sender, async_iterable, awaitable
from composight_client._uploads import ImageSource


class Images(Sender):
    def put_image(
        self,
        id: str,
        image: ImageSource,
        *,
        metadata: Mapping[str, Any] | None = None,
        if_none_match: str | None = None,
    ) -> models.Image:
        """Add or replace an image. By the time of the answer it is durable and searchable.

        With `if_none_match="*"`, an id that is in use raises `ConflictError`.
        """
        path, body = f"/v1/images/{segment(id)}", {"metadata": metadata}
        call = Call("PUT", path, models.Image, body=body, images={"image": image})
        return self._send(replace(call, headers={"If-None-Match": if_none_match}))

    def add_images(
        self,
        images: Mapping[str, ImageSource],
        *,
        metadata: Mapping[str, Any] | None = None,
        metadata_by_id: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> models.AddResults:
        """Add many images, by id. A bad one fails alone.

        Once any is stored, a full disk or an outage fails only the rest, and raises nothing.
        """
        body = {"metadata": metadata, "metadata_by_id": metadata_by_id}
        return self._send(Call("POST", "/v1/images", models.AddResults, body=body, images=images))

    def update_image(self, id: str, *, metadata: Mapping[str, Any]) -> models.Image:
        """Change the fields that `metadata` names, and no others. None removes a field."""
        path, body = f"/v1/images/{segment(id)}", {"metadata": metadata}
        return self._send(Call("PATCH", path, models.Image, body=body))

    def update_images(
        self, *, metadata_by_id: Mapping[str, Mapping[str, Any]]
    ) -> models.AddResults:
        """`update_image` for up to 1,000 images. An unknown id fails alone."""
        body = {"metadata_by_id": metadata_by_id}
        return self._send(Call("PATCH", "/v1/images", models.AddResults, body=body))

    def get_image(self, id: str) -> models.Image:
        """What is stored about an image."""
        return self._send(Call("GET", f"/v1/images/{segment(id)}", models.Image))

    def delete_image(self, id: str) -> None:
        """Remove an image from the gallery. A file that it was indexed from is left alone."""
        return self._send(Call("DELETE", f"/v1/images/{segment(id)}", NOTHING))

    def list_images(
        self,
        *,
        limit: int = 100,
        after: str | None = None,
        order: Literal["id", "newest"] = "id",
        name: str | None = None,
    ) -> models.ImagePage:
        """One page of the gallery."""
        query = {"limit": limit, "after": after, "order": order, "name": name}
        return self._send(Call("GET", "/v1/images", models.ImagePage, query))

    def iter_images(
        self,
        *,
        page_size: int = 100,
        order: Literal["id", "newest"] = "id",
        name: str | None = None,
    ) -> Iterator[models.Image]:
        """Every image of the gallery. Each page is fetched when it is reached."""
        query = {"limit": page_size, "order": order, "name": name}
        return self._iterate(pages(Call("GET", "/v1/images", models.ImagePage, query), "images"))

    def get_duplicates(self, *, limit: int = 1000, offset: int = 0) -> models.Duplicates:
        """Groups of images that are one photo: equal, resized, recompressed or with a badge."""
        query = {"limit": limit, "offset": offset}
        return self._send(Call("GET", "/v1/duplicates", models.Duplicates, query))

    def embed(
        self, image: ImageSource | None = None, *, text: str | None = None
    ) -> models.Embedding:
        """The backbone's unit vector for an image, or for a text."""
        images = None if image is None else {"image": image}
        call = Call("POST", "/v1/embed", models.Embedding, {"text": text}, images=images)
        return self._send(call)

    def get_file(self, id: str) -> bytes:
        """The image as it was stored."""
        return self._send(Call("GET", f"/v1/files/{segment(id)}", bytes))

    def get_thumbnail(self, id: str) -> bytes:
        """A small upright JPEG of the image."""
        return self._send(Call("GET", f"/v1/thumbnails/{segment(id)}", bytes))

    def submit_job(
        self,
        images: Mapping[str, ImageSource],
        *,
        metadata: Mapping[str, Any] | None = None,
        metadata_by_id: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> models.Job:
        """Hand over many images, by id, to be added later. The job is durable."""
        body = {"metadata": metadata, "metadata_by_id": metadata_by_id}
        return self._send(Call("POST", "/v1/jobs", models.Job, body=body, images=images))

    def get_job(self, id: str) -> models.Job:
        """A job's progress, and what has become of each image."""
        return self._send(Call("GET", f"/v1/jobs/{segment(id)}", models.Job))

    def watch_job(self, id: str, *, interval: float = 0.5) -> Iterator[models.Job]:
        """The job every `interval` seconds. The last one is the finished job."""
        first = Call("GET", f"/v1/jobs/{segment(id)}", models.Job)
        again = replace(first, pause=interval)
        return self._iterate(Series(first, lambda _, job: ([job], None if job.finished else again)))


class AsyncImages:
    put_image = awaitable(Images.put_image)
    add_images = awaitable(Images.add_images)
    update_image = awaitable(Images.update_image)
    update_images = awaitable(Images.update_images)
    get_image = awaitable(Images.get_image)
    delete_image = awaitable(Images.delete_image)
    list_images = awaitable(Images.list_images)
    iter_images = async_iterable(Images.iter_images)
    get_duplicates = awaitable(Images.get_duplicates)
    embed = awaitable(Images.embed)
    get_file = awaitable(Images.get_file)
    get_thumbnail = awaitable(Images.get_thumbnail)
    submit_job = awaitable(Images.submit_job)
    get_job = awaitable(Images.get_job)
    watch_job = async_iterable(Images.watch_job)
