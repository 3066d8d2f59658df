"""Tag photos with compositions, and find photos from such words."""

from composight.composition import Composition
from composight.customisation import AddedWord, Customisation, PairRule
from composight.errors import ComposightError
from composight.query import Query
from composight.recognizer import Confidence, Prediction, Recognition, Recognizer
from composight.vocabulary import Vocabulary

__all__ = [
    "AddedWord",
    "ComposightError",
    "Composition",
    "Confidence",
    "Customisation",
    "PairRule",
    "Prediction",
    "Query",
    "Recognition",
    "Recognizer",
    "Vocabulary",
]
