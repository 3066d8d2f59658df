"""Tag photos with compositions, and find photos from such words."""

from composight.errors import ComposightError
from composight.module_aliases import alias_modules
from composight.moved_modules import MOVED
from composight.recognition.object_finder import Region
from composight.recognition.recognizer import Confidence, Prediction, Recognition, Recognizer
from composight.search.query import Query
from composight.vocabulary import Vocabulary
from composight.vocabulary.composition import Composition
from composight.vocabulary.customisation import AddedWord, Alias, Customisation, PairRule

__all__ = [
    "AddedWord",
    "Alias",
    "ComposightError",
    "Composition",
    "Confidence",
    "Customisation",
    "PairRule",
    "Prediction",
    "Query",
    "Recognition",
    "Recognizer",
    "Region",
    "Vocabulary",
]

alias_modules(__name__, MOVED)
