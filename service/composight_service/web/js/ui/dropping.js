/** Files that are dropped or pasted anywhere on the page. */

export const IMAGE_TYPES = "image/*,.heic,.heif";

/** Calls `take` with the event's DataTransfer, until `signal` ends. */
export function acceptFiles(signal, take) {
  const listen = (type, handler) =>
    addEventListener(
      type,
      (event) => {
        const transfer = event.dataTransfer ?? event.clipboardData;
        if (transfer?.types.includes("Files")) handler(event, transfer);
      },
      { signal },
    );
  const mark = (dragging) => document.body.classList.toggle("dragging", dragging);
  listen("dragover", () => mark(true));
  listen("dragleave", (event) => mark(Boolean(event.relatedTarget)));
  for (const type of ["drop", "paste"]) {
    listen(type, (event, transfer) => {
      event.preventDefault();
      mark(false);
      if (transfer.files.length) take(transfer);
    });
  }
}
