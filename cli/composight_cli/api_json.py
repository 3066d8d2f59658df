"""JSON in and out, which is as the HTTP API has it. Imports are made on use."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from composight import Recognition, Recognizer
    from composight_index import Filter, SearchResult
    from composight_index.curation.retraining.comparison import Comparison


def search(result: "SearchResult") -> str:
    from composight_service.schemas.search import SearchResults

    return SearchResults.of(result).model_dump_json()


def read_filter(text: str) -> "Filter":
    from composight_service.schemas.filters import Filter

    return Filter.parse(text).for_gallery()


def comparison(result: "Comparison") -> str:
    from composight_service.schemas.training import Comparison

    return Comparison.of(result).model_dump_json()


def recognition(result: "Recognition", recognizer: "Recognizer") -> dict[str, Any]:
    from composight_service.schemas.recognition import Recognition

    return Recognition.of(result, recognizer).model_dump()
