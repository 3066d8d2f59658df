"""The `search` command."""

import json
import os
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from composight_cli import api_json
from composight_cli.options import DataOption, DeviceOption, JsonOption, ModelOption
from composight_cli.terminal import printable, progress, show_rows, tell
from composight_cli.where import LIMITS, read_conditions

if TYPE_CHECKING:
    from composight_index import Facets, SearchResult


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
    offset: Annotated[int, typer.Option(min=0, help="How many hits to skip.")] = 0,
    where: Annotated[
        list[str] | None,
        typer.Option(
            help="A condition on metadata: brand=Nike, 'price<50', 'sale!=*'. Repeatable."
        ),
    ] = None,
    with_attribute: Annotated[
        list[str] | None, typer.Option(help="Keep the images with this attribute. Repeatable.")
    ] = None,
    with_object: Annotated[
        list[str] | None, typer.Option(help="Keep the images of this object. Repeatable.")
    ] = None,
    filter: Annotated[str | None, typer.Option(help="A filter as JSON, as in the API.")] = None,
    sort: Annotated[
        str | None, typer.Option(help="A field such as price or -price, or newest or oldest.")
    ] = None,
    group_by: Annotated[
        str | None, typer.Option(help="Show one hit for each value of this field.")
    ] = None,
    facets: Annotated[bool, typer.Option("--facets", help="Count the matches' words.")] = False,
    facet_by: Annotated[
        list[str] | None, typer.Option(help="Count the matches' values of this field. Repeatable.")
    ] = None,
) -> None:
    """Find the gallery's best images for a text, a photo or a filter."""
    from composight import images
    from composight.images.boxes import parse_box
    from composight_cli.opening import open_gallery, require_gallery
    from composight_index import Filter
    from composight_index.search.rankers.sorting import sorted_field
    from composight_index.settings import GallerySettings

    settings = GallerySettings.read(model=model, data=data, device=device)
    if unknown := [word for word in text or () if word.startswith("--")]:
        raise typer.BadParameter(f"No such option: {unknown[0]}")
    part = parse_box(box) if box else None
    kept = api_json.read_filter(filter) if filter else Filter()
    kept = replace(
        kept,
        attributes=(*kept.attributes, *(with_attribute or ())),
        objects=(*kept.objects, *(with_object or ())),
        metadata={**kept.metadata, **read_conditions(where or ())},
    )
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
            offset=offset,
            filter=kept,
            sort=sort,
            group_by=group_by,
            facets=facets,
            facet_by=facet_by or (),
        )
    if as_json:
        print(api_json.search(result))
        return
    _tell_reading(result)
    shown = [name for name in dict.fromkeys((group_by, sorted_field(sort))) if name]
    show_rows(
        (f"{hit.score:.3f}", hit.image.id, *(_cell(hit.image.metadata.get(n)) for n in shown))
        for hit in result.hits
    )
    if not result.hits:
        tell("No image matches.")
    elif kept or sort or group_by or result.facets:
        about = "" if result.total_exact else "about "
        tell(f"{'Groups' if group_by else 'Images'} that match: {about}{result.total:,}.")
    if result.facets:
        _show_facets(result.facets)


def _tell_reading(result: "SearchResult") -> None:
    query = result.query
    for typed, read in query.corrections.items():
        tell(f"Read {typed!r} as {read!r}.")
    for word in dict.fromkeys((*query.other_words, *result.suggestions)):
        if word not in result.text_words:
            effect = " and was ignored" if word in result.ignored else ""
            nearest = ", ".join(result.suggestions.get(word, ()))
            hint = f" The nearest are: {nearest}." if nearest else ""
            tell(f"{word!r} is not in the vocabulary{effect}.{hint}")
    if result.text_words:
        tell(f"Found in names or metadata: {', '.join(result.text_words)}.")
    if len(result.phrases) > 1:
        tell(printable(f"Searched for: {' + '.join(each.label for each in result.phrases)}"))
    if query.price and result.price_field:
        limits = ((sign, getattr(query.price, test)) for sign, test in LIMITS.items())
        asked = (f"{result.price_field} {sign} {n:g}" for sign, n in limits if n is not None)
        tell(f"Searched where {' and '.join(asked)}.")
    for warning in result.warnings:
        tell(warning)


def _show_facets(facets: "Facets") -> None:
    words = [("attributes", facets.attributes.items()), ("objects", facets.objects.items())]
    for name, counts in (*words, *facets.metadata.items()):
        if counts:
            listed = ", ".join(f"{_cell(value)} {count}" for value, count in counts)
            print(printable(f"{name}: {listed}"))


def _cell(value: object) -> str:
    return "-" if value is None else value if isinstance(value, str) else json.dumps(value)
