"""The inside of a worker process: calls one module's functions, in its own scratch folder, until its parent goes."""

import gc
import os
import pickle
import resource
import signal
import sys
import threading
from importlib import import_module
from queue import SimpleQueue
from typing import Any


def _listen(descriptor: int, requests: "SimpleQueue[Any]", folder: str) -> None:
    """The pipe closes even if the parent is killed outright, and that must end a running engine too."""
    try:
        with os.fdopen(descriptor, "rb") as stream:
            while True:
                requests.put(pickle.load(stream))
    finally:
        import shutil

        shutil.rmtree(folder, ignore_errors=True)
        os.killpg(0, signal.SIGKILL)


def serve(module: str, folder: str) -> None:
    gc.disable()
    incoming, outgoing = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what an engine prints must not get among the replies
    os.chdir(folder)
    requests: SimpleQueue[tuple[str, tuple[Any, ...]]] = SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests, folder), daemon=True).start()
    functions = import_module(module)
    with os.fdopen(outgoing, "wb") as replies:
        while True:
            name, arguments = requests.get()
            try:
                result = getattr(functions, name)(*arguments)
            except Exception as error:
                ours = type(error).__module__.startswith(("builtins", "courteous"))
                result = error if ours else RuntimeError(str(error))
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
            pickle.dump((result, peak), replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()
