"""Turns a starting interpreter into a template that forks into boxes. docs/internals/warm-start.md has the protocol.

The last thing that an interpreter does before it runs a script is to ask sys.path_hooks whether that is a
ZIP file. Our hook never returns in the template. In each child it returns once the job has arrived, and the
interpreter goes on to run the job's command as it would any other: no frame of ours lies beneath the
program, and errors and exit are the interpreter's own.

Each page that a child touches costs it a fault, so all that can be done before the fork is done there.
"""

import gc
import os
import sys

import _warm_box as box
import _warm_heap
import _warm_preloads
from _warm_command import Command
from _warm_exit import QuickExit
from _warm_libraries import Libraries
from _warm_surroundings import Surroundings, files_in


def hide_own_traces(own_folder: str) -> None:
    sys.path.remove(own_folder)
    # The interpreter is about to note the template's script in the old one.
    sys.path_importer_cache = {
        path: finder for path, finder in sys.path_importer_cache.items() if path not in (own_folder, sys.argv[0])
    }
    for name in [name for name in sys.modules if name.startswith("_warm_")]:
        del sys.modules[name]


def rehearse(surroundings: Surroundings) -> None:
    """Does what every job does. In the template that sets things up once, and in a child it takes the faults early."""
    surroundings.could_shadow(files_in("/box") + ["/box/main.py"])
    if "_function_test" not in sys.modules:  # That rehearses for itself, after a fork.
        exec(b"def f(n): return [f'{n * 7}', n.real]\nprint(end=f(6)[0][:0])", {})


def serve() -> None:
    own_folder = os.environ.pop("PYTHONPATH")
    box.prepare_streams()
    # First, so that it runs after the exit handlers of the libraries.
    quick_exit = QuickExit()
    libraries = Libraries(_warm_preloads.load(sys.argv[1]))
    quick_exit.hold(sys.path_importer_cache)
    hide_own_traces(own_folder)
    command, surroundings = Command(), Surroundings(libraries)
    quick_exit.hold(globals(), command, surroundings)
    rehearse(surroundings)
    _warm_heap.settle()
    quick_exit.note_size()

    box.fork_into_boxes()
    libraries.renew()
    rehearse(surroundings)
    argv, variables = box.await_job()
    try:
        is_adopted = command.adopt(argv) and surroundings.adopt(variables)
    except (OSError, RecursionError):
        is_adopted = False
    if not is_adopted:
        box.start_cold()
    gc.freeze()  # What is not frozen at exit is then the program's.


def path_hook(path: str) -> None:
    if path != sys.argv[0]:
        raise ImportError
    del sys.path_hooks[0]
    try:
        serve()
    except BaseException:
        os._exit(70)


sys.path_hooks.insert(0, path_hook)  # type: ignore[arg-type]
# `site` takes this to mean that there is no such module, and so none stays behind.
raise ImportError(name=__name__)
