"""A method for each operation of openapi.yaml, which a contract test holds them to."""

from composight_client._operations.images import AsyncImages, Images
from composight_client._operations.labels import AsyncLabels, Labels
from composight_client._operations.search import AsyncSearch, Search
from composight_client._operations.server import AsyncServer, Server
from composight_client._operations.words import AsyncWords, Words


class Operations(Search, Images, Words, Labels, Server):
    pass


class AsyncOperations(AsyncSearch, AsyncImages, AsyncWords, AsyncLabels, AsyncServer):
    pass
