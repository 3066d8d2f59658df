"""Every error that Composight raises on purpose. A message names the cause and the remedy."""


class ComposightError(Exception):
    """The root of the tree."""


class InvalidInputError(ComposightError):
    """A parameter, word or file of the user's cannot be used as it is."""


class VocabularyError(InvalidInputError):
    """A vocabulary contradicts itself or cannot be read."""


class UnknownWordError(InvalidInputError):
    """A name is not in the model's vocabulary."""


class QueryError(InvalidInputError):
    """A search cannot be answered as it was asked."""


class DatasetError(InvalidInputError):
    """A data set cannot be read or trained on."""


class ConfigError(InvalidInputError):
    """A setting is unknown or out of range."""


class ImageError(ComposightError):
    """One image cannot be used."""


class ImageTooLargeError(ImageError):
    """An image has more bytes or pixels than the limit."""


class UnsupportedImageError(ImageError):
    """The bytes are not in an image format that Composight reads."""


class DamagedImageError(ImageError):
    """An image is empty, cut short or corrupt."""


class SetAsideError(ImageError):
    """Work on an image kept failing, and was given up."""


class NotFoundError(ComposightError):
    """The thing asked for does not exist."""


class ConflictError(ComposightError):
    """The request is sound, but the present state does not allow it."""


class ModelError(ComposightError):
    """A model folder or backbone is missing, damaged or unfit for the job."""


class FormatVersionError(ComposightError):
    """A model or data folder was written by a newer Composight."""


class StorageError(ComposightError):
    """Stored data cannot be read or written."""


class StorageFullError(StorageError):
    """The disk has no room for a write."""


class UnavailableError(ComposightError):
    """The work cannot be done now; the same request may succeed later."""


class DeviceError(ComposightError):
    """The device asked for cannot be used."""


class MissingExtraError(ComposightError):
    """An optional dependency is not installed."""
