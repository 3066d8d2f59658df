"""A plugin that forks pytest-xdist's workers from one process that has the slow imports behind it.

Each worker would otherwise spend 20 seconds on them, and as long again to compile a new install.
"""

import os

import pytest
from execnet import gateway_io

from tests.forks import CAN_FORK, SHARED_SOCKET, Forks, serving_forks

_MODULES = (
    "composight_service.server",
    "composight_training.pipeline",
    "composight_training.backbones.siglip.towers",
    "composight_training.backbones.timm_model",
    "alembic.command",
    "faiss",
    "httpx",
    "playwright.sync_api",
    "psycopg",
    "pymilvus",
    "s3fs",
    "scipy.cluster.hierarchy",
    "tests.export_tables",
    "tests.warm_caches",
    "torch._dynamo",
    "torch.onnx._internal.exporter._compat",
    "transformers.models.bert.modeling_bert",
)


def pytest_xdist_setupnodes(config):
    if not CAN_FORK:
        return
    serving = serving_forks()
    shared = serving.requests().fileno()
    forks, patch = Forks(_MODULES, kept=[shared]), pytest.MonkeyPatch()
    for cleanup in (serving.__exit__, forks.__exit__, patch.undo):
        config.add_cleanup(cleanup)
    patch.setenv(SHARED_SOCKET, str(shared))

    def connect(io, arguments, execmodel):
        (their_in, our_out), (our_in, their_out) = os.pipe(), os.pipe()
        command = [arguments[0], *arguments[arguments.index("-c") :]]
        io.popen = forks.popen(command, stdin=their_in, stdout=their_out)
        os.close(their_in)
        os.close(their_out)
        pipes = os.fdopen(our_out, "wb"), os.fdopen(our_in, "rb")
        gateway_io.Popen2IO.__init__(io, *pipes, execmodel)

    patch.setattr(gateway_io.Popen2IOMaster, "__init__", connect)
