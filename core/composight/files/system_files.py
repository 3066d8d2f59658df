"""The files and folders that storage systems, desktops and photo programs keep for themselves."""

import re

_NAMES = (
    r"\..*",
    # Synology, QNAP and NetApp.
    r"@(eaDir|tmp|sharesnap|SynoResource|SynologyDrive.*|Recycle|Recently-Snapshot|Transcode)",
    r"#(recycle|snapshot)|~snapshot",
    # Windows and Linux.
    r"\$RECYCLE\.BIN|RECYCLER|System Volume Information|FOUND\.\d{3}|Thumbs\.db|desktop\.ini",
    r"lost\+found",
    # macOS, and its marks on shares.
    r"__MACOSX|Network Trash Folder|Temporary Items|TheVolumeSettingsFolder|Backups\.backupdb",
    # Lightroom's previews and GoodSync's old versions.
    r".*\.lrdata|.*\.lrcat-data|_gsdata_",
)
_SYSTEM = re.compile("|".join(_NAMES), re.IGNORECASE | re.DOTALL)
_APPLE_LIBRARY = re.compile(r".*\.photos?library", re.IGNORECASE | re.DOTALL)


def is_system_name(name: str, parent: str = "") -> bool:
    """Whether an entry of this name, in a folder named `parent`, is no photo of the user's."""
    if _APPLE_LIBRARY.fullmatch(parent):
        return name.lower() not in ("originals", "masters")
    return _SYSTEM.fullmatch(name) is not None
