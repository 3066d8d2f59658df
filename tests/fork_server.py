"""A process that imports slow modules once, and forks a child for each command that it is sent.

`tests.forks` starts it as `python -m tests.fork_server SOCKET MODULE...`. A child leaves the
loop and runs its command as the main program, so it also ends as a fresh interpreter would.
"""

import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import sys
import warnings
from contextlib import suppress

_LONGEST_REQUEST = 1 << 20


def _preload(modules):
    """Returns the variables that the imports set, which a fresh process would have too."""
    before = set(os.environ)
    gc.disable()
    with warnings.catch_warnings(action="error"):  # As they would be inside a test.
        for name in modules:
            with suppress(ModuleNotFoundError):  # An extra. The child that needs it will say so.
                importlib.import_module(name)
    gc.freeze()
    gc.set_threshold(20_000)  # As in `tests.resources`.
    gc.enable()
    return {name: os.environ[name] for name in os.environ.keys() - before}


def _tell(pipe, number):
    with suppress(BrokenPipeError):
        os.write(pipe, b"%d\n" % number)


def _serve(requests):
    """Returns a request in each child, and None in the server once its client has gone."""
    children = {}  # By the pipe that closes when the child ends.
    while True:
        for ready in select.select([*children, requests], [], [])[0]:
            if ready is not requests:
                pid, reports = children.pop(ready)
                _tell(reports, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
                _close(ready, reports)
                continue
            message, files, _, _ = socket.recv_fds(requests, _LONGEST_REQUEST, 4)
            if not message:
                return None
            *streams, reports = files
            ended, alive = os.pipe()
            children[ended] = (pid := os.fork()), reports
            if pid == 0:
                for number, stream in enumerate(streams):
                    os.dup2(stream, number)
                _close(*streams, *children, *(each for _, each in children.values()))
                return json.loads(message)
            _close(*streams, alive)
            _tell(reports, pid)


def _close(*files):
    for file in files:
        os.close(file)


def _run(arguments, env, cwd):
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    sys.path[0] = cwd
    flag, program, *rest = arguments
    sys.argv = [flag, *rest]
    if flag == "-m":
        runpy.run_module(program, run_name="__main__", alter_sys=True)
    else:
        exec(program, {"__name__": "__main__"})


def main(descriptor, *modules):
    # Ctrl-C is for the children. The server ends when its client does.
    interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
    defaults = _preload(modules)
    with socket.socket(fileno=int(descriptor)) as requests:
        request = _serve(requests)
    if request is None:
        os._exit(0)  # It holds nothing, and taking its modules apart would take seconds.
    signal.signal(signal.SIGINT, interrupt)
    _run(request["arguments"], defaults | request["env"], request["cwd"])


if __name__ == "__main__":
    main(*sys.argv[1:])
