"""Commands that get data out of a gallery: `export` and `duplicates`."""

import json

from composight_cli.options import DataOption, JsonOption
from composight_cli.terminal import printable, progress, tell


def duplicates(data: DataOption = None, as_json: JsonOption = False) -> None:
    """List the images that are one photo: equal, resized, recompressed or with a badge."""
    from composight_cli.opening import open_store
    from composight_index.duplicates.finder import Duplicates
    from composight_index.settings import GallerySettings

    with open_store(GallerySettings.read(data=data)) as store, progress() as on_progress:
        groups = Duplicates(store).groups(on_progress=on_progress)
    if as_json:
        print(json.dumps({"groups": [{"ids": group.ids} for group in groups]}))
    else:
        for group in groups:
            print(*map(printable, group.ids), sep="\t")
    copies = sum(len(group.ids) - 1 for group in groups)
    tell(f"Photos with copies: {len(groups):,}. Copies: {copies:,}.")
