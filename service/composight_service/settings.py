"""The server's settings, on top of the gallery's. Each is also the variable `COMPOSIGHT_<NAME>`."""

import ipaddress
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    BeforeValidator,
    Field,
    HttpUrl,
    SecretStr,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import NoDecode

from composight.errors import ConfigError
from composight_index.settings import GallerySettings

Access = Literal["read", "write"]

_SEGMENTS = re.compile(r"(/(?!\.\.?(/|$))[\w.~-]+)*", re.ASCII)
# Under one of these, a path that the proxy has stripped would be stripped again.
_OWN_PATHS = re.compile(
    r"/(v1(/.*)?|web(/(js|css)(/.*)?)?|docs|static-offline-docs|openapi\.json|metrics|healthz|readyz)"
)


def _split(value: object) -> object:
    if not isinstance(value, str):
        return value
    # As `"$FIRST,$SECOND"` gives when both are unset. For keys, taking it as none would be unsafe.
    if not (entries := value.replace(",", " ").split()):
        raise ValueError("the list has no entry")
    return entries


_CommaSeparated = BeforeValidator(_split)


def _parse_key(entry: str) -> tuple[str, Access]:
    access, colon, key = entry.rpartition(":")
    if not key or not key.isascii() or (colon and access not in ("read", "write")):
        raise ValueError("write each key in ASCII as KEY, write:KEY or read:KEY, with no other ':'")
    return key, "read" if access == "read" else "write"


def _parse_root(text: str) -> str:
    root = f"/{text.strip('/')}".rstrip("/")
    if not _SEGMENTS.fullmatch(root):
        raise ValueError("write the path as in /photos, with letters, digits and . _ ~ - only")
    if _OWN_PATHS.fullmatch(root):
        raise ValueError("the server has routes of its own under this path; choose another")
    return root


class Settings(GallerySettings):
    folder: Path | None = None
    models_folder: Path | None = None

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    api_keys: Annotated[tuple[SecretStr, ...], NoDecode, _CommaSeparated] = ()
    allow_keyless: bool = False
    allowed_hosts: Annotated[tuple[str, ...], NoDecode, _CommaSeparated] = ()
    cors_origins: Annotated[tuple[str, ...], NoDecode, _CommaSeparated] = ()
    public_url: HttpUrl | None = None
    root_path: str = Field("", validate_default=True)

    max_requests: int = Field(256, ge=1)
    max_queue: int = Field(64, ge=1)
    max_text_queue: int = Field(32, ge=1)
    upload_memory_mb: int = Field(1024, ge=1)
    upload_timeout: float = Field(30, gt=0)
    min_transfer_rate: int = Field(1000, ge=1)
    drain_timeout: int = Field(30, ge=0)
    batch_size: int | None = Field(None, ge=1, le=256)
    batch_wait_ms: float = Field(5, ge=0, le=1000)

    cache_seconds: int = Field(3600, ge=0)
    rate_limit: int = Field(0, ge=0)
    job_backlog: int = Field(100_000, ge=1)

    @field_validator("api_keys")
    @classmethod
    def _check_keys(cls, entries: tuple[SecretStr, ...]) -> tuple[SecretStr, ...]:
        keys = {_parse_key(entry.get_secret_value())[0] for entry in entries}
        if len(keys) < len(entries):
            raise ValueError("a key is listed twice")
        return entries

    @field_validator("cors_origins")
    @classmethod
    def _check_origins(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        if any(origin != "*" and "://" not in origin for origin in origins):
            raise ValueError("write each origin with its scheme, as in https://shop.example")
        return tuple(origin.rstrip("/").lower() for origin in origins)

    @field_validator("public_url")
    @classmethod
    def _check_public_url(cls, url: HttpUrl | None) -> HttpUrl | None:
        if url:
            if url.username or url.password or url.query or url.fragment:
                raise ValueError("give only the page's address, as in https://shop.example/photos")
            _parse_root(url.path or "")
        return url

    @field_validator("root_path")
    @classmethod
    def _check_root_path(cls, text: str, info: ValidationInfo) -> str:
        url = info.data.get("public_url")
        root, public = _parse_root(text), _parse_root(url.path if url else "")
        if root and public and root != public:
            raise ValueError("it differs from the path of COMPOSIGHT_PUBLIC_URL; leave it out")
        return root or public

    @property
    def public_origin(self) -> str | None:
        """As a browser writes it in `Origin`: in lower case, and without a default port."""
        return "/".join(str(self.public_url).split("/")[:3]) if self.public_url else None

    @property
    def keys(self) -> dict[str, Access]:
        return dict(_parse_key(entry.get_secret_value()) for entry in self.api_keys)

    def check_exposure(self) -> None:
        """Refuse to put a server without keys on a network by accident."""
        try:
            loopback = ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            loopback = self.host == "localhost"
        if not (loopback or self.api_keys or self.allow_keyless):
            raise ConfigError(
                f"Anyone who can reach {self.host} could read and delete the gallery. Set "
                "COMPOSIGHT_API_KEYS, or pass --allow-keyless if the network is trusted."
            )
