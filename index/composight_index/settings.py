"""The settings that every process on a gallery has. Each is also `COMPOSIGHT_<NAME>`."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, RedisDsn, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from composight.errors import ConfigError
from composight.logs import LogFormat, LogLevel
from composight.model.sessions import Device
from composight_index.storage.store import Engines


def _split_at_commas(value: object) -> object:
    """For entries that may hold spaces."""
    return [each.strip() for each in value.split(",")] if isinstance(value, str) else value


class GallerySettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="COMPOSIGHT_", env_ignore_empty=True, frozen=True, protected_namespaces=()
    )

    model: Path | None = None
    data: Path = Path("composight-data")
    exclude: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_at_commas)] = ()
    device: Device = "auto"
    price_field: str = "price"

    database_url: str | None = Field(None, repr=False)
    milvus_uri: str | None = Field(None, repr=False)
    files_url: str | None = Field(None, repr=False)
    redis_url: RedisDsn | None = Field(None, repr=False)
    job_lease: float = Field(30, ge=1, le=86_400)

    log_level: LogLevel = "info"
    log_format: LogFormat = "auto"

    @classmethod
    def read(cls, **overrides: Any) -> Self:
        """The environment's settings, under those overrides that are not None."""
        try:
            return cls(**{name: value for name, value in overrides.items() if value is not None})
        except ValidationError as error:
            # Values stay out of the message, since some are secrets.
            faults = (
                f"COMPOSIGHT_{str(fault['loc'][0]).upper()}: {fault['msg']}."
                for fault in error.errors()
            )
            raise ConfigError(" ".join(faults)) from None

    @property
    def engines(self) -> Engines:
        return Engines(self.database_url, self.milvus_uri, self.files_url)
