"""The confirmed labels and their images, as a zip file in an answer."""

import tempfile
from contextlib import ExitStack
from typing import IO
from zipfile import ZipFile

from anyio.from_thread import check_cancelled
from anyio.to_thread import run_sync
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from composight.errors import StorageError
from composight.files.folders import scratch_folder
from composight_service.middleware.redaction import redact
from composight_service.runtime.service import Service

ZIP = "application/zip"


class LabelExport(Response):
    """Keeps its place in the queue until it is sent, which bounds the disk that exports take."""

    def __init__(self, service: Service) -> None:
        super().__init__(media_type=ZIP)
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        queue = self._service.queues.export
        with queue.place(), ExitStack() as stack:
            try:
                archive = await queue.run_in_place(lambda: _pack(self._service, stack))
            except OSError as error:
                raise StorageError(f"The export cannot be written: {error.strerror}.") from error
            headers = {
                "Content-Disposition": 'attachment; filename="labels.zip"',
                "Content-Length": str(archive.tell()),
            }
            self.init_headers(headers)
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            archive.seek(0)
            while chunk := await run_sync(archive.read, 1 << 20):
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
            await send({"type": "http.response.body", "body": b""})


def _pack(service: Service, stack: ExitStack) -> IO[bytes]:
    """Beside the data, since /tmp is often small. A file without a name cannot be left behind.

    It stops at the next image if the client leaves.
    """
    data, labels = service.settings.data, service.gallery.labels
    with scratch_folder(data / "export") as scratch:
        export = labels.export(scratch / "labels", on_progress=lambda *_: check_cancelled())
        archive = stack.enter_context(tempfile.TemporaryFile(dir=data))  # noqa: SIM115
        with ZipFile(archive, "w") as zipped:
            for path in sorted(export.path.rglob("*.*")):
                check_cancelled()
                zipped.write(path, path.relative_to(export.path))
            if lines := [f"{each.id}: {redact(each.message)}\n" for each in export.left_out]:
                zipped.writestr("left-out.txt", "".join(lines))
    return archive
