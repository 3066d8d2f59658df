"""Two `composight serve` processes that share nothing but real engines."""

from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest

from tests.engines import S3, Milvus, Postgres
from tests.servers import RedisServer, Server, Worker, wait_until


@pytest.fixture(scope="module")
def engines():
    with Postgres() as database, Milvus() as index, S3() as files, RedisServer() as redis:
        yield SimpleNamespace(database=database, index=index, files=files, redis=redis)


@pytest.fixture(scope="module")
def start_cluster(engines, tiny_model, tmp_path_factory):
    @contextmanager
    def start(**overrides):
        settings = {
            "database_url": engines.database.new_database(),
            "milvus_uri": engines.index.uri,
            "files_url": engines.files.new_url(),
            "redis_url": engines.redis.url,
            "models_folder": tiny_model.parent,
            "job_lease": 2,
        } | overrides

        def launch(kind, *arguments):
            process = kind(tmp_path_factory.mktemp("data"), *arguments, **settings)
            process.env |= engines.files.client_environment
            return stack.enter_context(process)

        with ExitStack() as stack:
            # The second is given no model: it gets the first one's from the file store.
            replicas = [launch(Server, model).client for model in (tiny_model, None)]
            yield SimpleNamespace(
                replicas=replicas, start_worker=lambda: launch(Worker), **settings
            )

    return start


@pytest.fixture(scope="module")
def _shared_cluster(start_cluster):
    with start_cluster() as running:
        yield running


@pytest.fixture
def cluster(_shared_cluster):
    for replica in _shared_cluster.replicas:
        wait_until(lambda replica=replica: replica.get("/readyz").is_success)
    return _shared_cluster
