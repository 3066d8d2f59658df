"""Importing this does once what each gallery and each forked server would otherwise do again."""

from contextlib import suppress
from functools import cache

from sqlalchemy import Engine, event
from sqlalchemy.util import LRUCache

from composight.search.text.english import is_english
from composight.vocabulary.vocabulary_file import builtin_vocabulary


class _CompiledStatements(LRUCache):
    """SQLAlchemy's own cache tells apart the dialects of two engines, though they are alike."""

    def get(self, key, default=None):
        return super().get((type(key[0]), *key[1:]), default)

    def __setitem__(self, key, value):
        super().__setitem__((type(key[0]), *key[1:]), value)


def _share_compiled_statements():
    shared = _CompiledStatements(2000)

    @event.listens_for(Engine, "engine_connect")
    def share(connection):
        connection.execution_options(compiled_cache=shared)


def _share_s3_descriptions():
    """Each client would find and parse megabytes of JSON."""
    from botocore import loaders, session

    for owner, name in (
        (loaders.JSONFileLoader, "load_file"),
        (loaders.Loader, "list_available_services"),
    ):
        setattr(owner, name, staticmethod(cache(getattr(owner(), name))))
    loader = session.Session().get_component("data_loader")
    loader.load_data("endpoints")
    for part in ("service-2", "endpoint-rule-set-1"):
        loader.load_service_model("s3", part)


builtin_vocabulary()
is_english("shirt")
_share_compiled_statements()
with suppress(ModuleNotFoundError):  # It comes with an extra.
    _share_s3_descriptions()
