"""Labels, and training on them."""

from collections.abc import Iterator

from composight_client import models
from composight_client._calls import NOTHING, Call, pages, segment
from composight_client._operations.sender import Names, Sender, async_iterable, awaitable


class Labels(Sender):
    def set_label(
        self,
        id: str,
        *,
        attributes: Names | None = None,
        object: str | None = None,
        instances: list[models.NewInstance] | None = None,
        confirmed: bool = True,
        reviewed: bool = False,
        if_version: str | None = None,
        if_sha256: str | None = None,
    ) -> models.Label:
        """Label an image in known words: its first object, or with `instances` all of them."""
        body = {
            "attributes": attributes,
            "object": object,
            "instances": instances,
            "confirmed": confirmed,
            "reviewed": reviewed,
            "if_version": if_version,
            "if_sha256": if_sha256,
        }
        return self._send(Call("PUT", f"/v1/labels/{segment(id)}", models.Label, body=body))

    def get_label(self, id: str) -> models.Label:
        """An image's label."""
        return self._send(Call("GET", f"/v1/labels/{segment(id)}", models.Label))

    def delete_label(self, id: str, *, if_version: str | None = None) -> None:
        """Remove an image's label. The image stays."""
        query = {"if_version": if_version}
        return self._send(Call("DELETE", f"/v1/labels/{segment(id)}", NOTHING, query))

    def list_labels(
        self,
        *,
        confirmed: bool | None = None,
        reviewed: bool | None = None,
        limit: int = 100,
        after: str | None = None,
    ) -> models.LabelPage:
        """One page of the labels."""
        query = {"confirmed": confirmed, "reviewed": reviewed, "limit": limit, "after": after}
        return self._send(Call("GET", "/v1/labels", models.LabelPage, query))

    def iter_labels(
        self, *, confirmed: bool | None = None, reviewed: bool | None = None, page_size: int = 100
    ) -> Iterator[models.Label]:
        """Every label of `list_labels`. Each page is fetched when it is reached."""
        query = {"confirmed": confirmed, "reviewed": reviewed, "limit": page_size}
        return self._iterate(pages(Call("GET", "/v1/labels", models.LabelPage, query), "labels"))

    def get_label_queue(self, *, limit: int = 20, offset: int = 0) -> models.LabelQueue:
        """The images without a confirmed label, least certain first, with the model's guesses."""
        query = {"limit": limit, "offset": offset}
        return self._send(Call("GET", "/v1/label-queue", models.LabelQueue, query))

    def get_label_task(self, id: str) -> models.LabelTask:
        """The model's guesses for any one image, with its label."""
        return self._send(Call("GET", f"/v1/label-tasks/{segment(id)}", models.LabelTask))

    def get_label_defaults(self, *, object: str, at_least: int = 1) -> models.LabelDefaults:
        """The attributes that more than half of an object's confirmed instances have."""
        query = {"object": object, "at_least": at_least}
        return self._send(Call("GET", "/v1/label-defaults", models.LabelDefaults, query))

    def import_labels(self, *, csv: str) -> models.LabelImport:
        """Label many images from the text of a CSV file. A bad row fails alone."""
        return self._send(Call("POST", "/v1/label-import", models.LabelImport, body={"csv": csv}))

    def export_labels(self) -> bytes:
        """The confirmed labels as a zipped data set: labels.csv, vocabulary.yaml and the images."""
        return self._send(Call("GET", "/v1/label-export", bytes))

    def start_training(self) -> models.Training:
        """Train in a separate process. The gallery keeps its model until it is told to switch."""
        return self._send(Call("POST", "/v1/training", models.Training))

    def get_training(self) -> models.Training:
        """The progress of the training, and how its model compares with the current one."""
        return self._send(Call("GET", "/v1/training", models.Training))

    def cancel_training(self) -> models.Training:
        """Stop the training, if one is under way."""
        return self._send(Call("DELETE", "/v1/training", models.Training))


class AsyncLabels:
    set_label = awaitable(Labels.set_label)
    get_label = awaitable(Labels.get_label)
    delete_label = awaitable(Labels.delete_label)
    list_labels = awaitable(Labels.list_labels)
    iter_labels = async_iterable(Labels.iter_labels)
    get_label_queue = awaitable(Labels.get_label_queue)
    get_label_task = awaitable(Labels.get_label_task)
    get_label_defaults = awaitable(Labels.get_label_defaults)
    import_labels = awaitable(Labels.import_labels)
    export_labels = awaitable(Labels.export_labels)
    start_training = awaitable(Labels.start_training)
    get_training = awaitable(Labels.get_training)
    cancel_training = awaitable(Labels.cancel_training)
