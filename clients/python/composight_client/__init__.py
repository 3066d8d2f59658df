"""A typed client, sync and async, for the Composight HTTP API."""

from composight_client import errors, models
from composight_client._clients import AsyncClient, Client
from composight_client._uploads import FolderReport, ImageSource

__all__ = ["AsyncClient", "Client", "FolderReport", "ImageSource", "errors", "models"]
