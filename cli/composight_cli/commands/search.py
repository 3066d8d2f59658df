"""The `search` command."""

import os
from typing import Annotated

import typer

from composight_cli import api_json
from composight_cli.options import DataOption, DeviceOption, JsonOption, ModelOption
from composight_cli.terminal import printable, progress, show_rows, tell


def search(
    text: Annotated[
        list[str] | None, typer.Argument(help="Words, such as: red wallet not striped")
    ] = None,
    model: ModelOption = None,
    data: DataOption = None,
    top_k: Annotated[int, typer.Option(min=1, max=1000)] = 5,
    min_score: Annotated[float | None, typer.Option(help="Leave out less likely hits.")] = None,
    like: Annotated[
        str | None, typer.Option(help="An image's id, or a photo's path, to start from.")
    ] = None,
    box: Annotated[
        str | None, typer.Option(help="The part of --like to search for, as in 0.1,0.2,0.5,0.9.")
    ] = None,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Find the gallery's best images for a text."""
    from composight import images
    from composight.images.boxes import parse_box
    from composight_cli.opening import open_gallery, require_gallery
    from composight_index.settings import GallerySettings

    settings = GallerySettings.read(model=model, data=data, device=device)
    if unknown := [word for word in text or () if word.startswith("--")]:
        raise typer.BadParameter(f"No such option: {unknown[0]}")
    part = parse_box(box) if box else None
    require_gallery(settings)
    # Unlike Path.is_file, this does not raise for an id that is too long to be a file name.
    start = images.read(like) if like and os.path.isfile(like) else like  # noqa: PTH113
    with progress() as on_progress, open_gallery(settings, on_progress, activate=False) as gallery:
        result = gallery.search(
            " ".join(text or ()),
            top_k=top_k,
            min_score=min_score,
            like=start,
            box=part,
            explain=as_json,
        )
    if as_json:
        print(api_json.search(result))
        return
    for word in dict.fromkeys((*result.query.other_words, *result.suggestions)):
        effect = " and was ignored" if word in result.ignored else ""
        nearest = ", ".join(result.suggestions.get(word, ()))
        hint = f" The nearest are: {nearest}." if nearest else ""
        tell(f"{word!r} is not in the vocabulary{effect}.{hint}")
    if len(result.phrases) > 1:
        tell(printable(f"Searched for: {' + '.join(each.label for each in result.phrases)}"))
    show_rows((f"{hit.score:.3f}", hit.image.id) for hit in result.hits)
    if not result.hits:
        tell("No image matches.")
