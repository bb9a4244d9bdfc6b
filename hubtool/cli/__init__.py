"""The entry point. It imports nothing until it knows the command, since hooks run on every prompt and tool call."""
# ruff: noqa: PTH109, PTH117, PTH118, PTH120 (pathlib is slow to import)

import gc
import os
import sys


def main() -> None:
    _shun_current_folder()
    gc.set_threshold(2_000_000, 50, 100)  # a run is short and makes few cycles; collecting often costs a fifth of it
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # schedulers and Windows pipes default to narrower encodings
            stream.reconfigure(encoding="utf-8", errors="replace")
    arguments, code = sys.argv[1:], 0
    if arguments and not _is_hook(arguments):
        code = run(arguments)
        gc.freeze()  # else Python's exit looks for cycles among all of a large hub's objects
        sys.exit(code)
    try:
        code = run(arguments)
        sys.stdout.flush()
    except Exception:
        if os.environ.get("HUBTOOL_DEBUG") or not arguments:
            sys.excepthook(*sys.exc_info())
    finally:
        os._exit(code)  # waits for no work that missed the deadline


def run(arguments: list[str]) -> int:
    """Run one command and return its exit code."""
    if arguments[:1] in ([], ["hook"]):
        from hubtool.hooks import runner

        if runner.run_as_installed(arguments[1:]):
            return 0
        if not arguments and (given := runner.read_input()) is not None:  # some clients drop a hook's arguments
            name = runner.hook_meant(given)
            if name in runner.HOOKS:
                runner.run_hook(name, None, (), "", given)
            return run([name, "--hook"]) if name == "heartbeat" else 0
    if arguments[:1] == ["heartbeat"]:
        from hubtool.upkeep.hook import run_as_installed

        if run_as_installed(arguments[1:]):
            return 0

    if arguments[:1] == ["consolidate"]:
        from hubtool.consolidate.idle import answer_if_idle

        if answer_if_idle(arguments[1:]):
            return 0
    from hubtool.cli.group import outcome

    code, complaint = outcome(arguments)
    if _is_hook(arguments):
        return 0
    if complaint:
        from hubtool.terminal import printable

        print(printable(complaint), file=sys.stderr, flush=True)
    return code


def _is_hook(arguments: list[str]) -> bool:
    """A client reads a hook's failure as an order to block or to go on. So a hook never fails, even on a wrong flag."""
    words = arguments if arguments[:1] and arguments[0].startswith("-") else arguments[:1]
    return "hook" in words or ("heartbeat" in words and "--hook" in arguments)


def _shun_current_folder() -> None:
    """It may be a stranger's clone, so neither this process nor any child looks there for a module or a program."""
    env = os.environ
    try:
        here = os.getcwd()
    except OSError:  # it was deleted
        here = ""
    given = env["PYTHONPATH"].split(os.pathsep) if env.get("PYTHONPATH") else []
    local = [entry for entry in given if not os.path.isabs(entry) or os.path.realpath(entry) == here]
    installed = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    shunned = {"", *local, *(os.path.normpath(os.path.join(here, entry)) for entry in local)} - {installed}
    if sys.path[:1] == [here] != [installed]:  # `python -m hubtool`
        del sys.path[0]
    sys.path[:] = [entry for entry in sys.path if entry not in shunned]
    if local:
        env["PYTHONPATH"] = os.pathsep.join(entry for entry in given if entry not in shunned)
    env["PYTHONSAFEPATH"] = env.get("PYTHONSAFEPATH") or "hubtool"  # for workers; see `persons_environment`
    if "PATH" in env:  # an empty one stands for the current folder too
        env["PATH"] = os.pathsep.join(filter(os.path.isabs, env["PATH"].split(os.pathsep))) or os.devnull
    if sys.platform == "win32":
        env["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
