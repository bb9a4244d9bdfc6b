"""Writes a promoted file and commits it alone. If the commit is refused, the file is put back."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path

from hubtool.hub.git import GitError, ask_git, run_git
from hubtool.storage import read_optional, write_atomically
from hubtool.triage.external import CommandFailed
from hubtool.triage.outcomes import Commit, Made
from hubtool.triage.promotion import Edit, Promotion


def land(plan: Promotion) -> Made:
    file = plan.edit.path.resolve()
    repository = _repository(file)
    obstacle = _why_not_commit(repository, file) if repository else ""
    commit = None
    with ExitStack() as undo:
        for edit in filter(None, (plan.edit, plan.registration)):
            _write(edit, undo)
        if plan.is_program:
            mode = file.stat().st_mode
            file.chmod(mode | (mode & 0o444) >> 2)
        if repository and not obstacle and plan.edit.before != plan.edit.after:
            commit = _commit(repository, file, plan.subject)
        undo.pop_all()
    advice = [*plan.advice, *([f"It is not committed, since {obstacle}."] if obstacle else [])]
    if plan.registration:
        advice.append(f"The hook is registered in {plan.registration.path}, and works from the next session.")
    return Made(plan.link, str(plan.edit.path), commit, tuple(advice))


def _write(edit: Edit, undo: ExitStack) -> None:
    if read_optional(edit.path) != edit.before:
        raise CommandFailed(f"{edit.path} changed since it was shown, so nothing was written. Promote it again.")
    file = edit.path.resolve()
    for folder in reversed([folder for folder in file.parents if not folder.exists()]):
        undo.callback(_remove_if_empty, folder)
    write_atomically(file, edit.after)
    if edit.before is None:
        undo.callback(file.unlink, missing_ok=True)
    else:
        undo.callback(write_atomically, file, edit.before)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _repository(file: Path) -> Path | None:
    top = ask_git(next(folder for folder in file.parents if folder.is_dir()), "rev-parse", "--show-toplevel")
    return Path(top) if top else None


def _why_not_commit(repository: Path, file: Path) -> str:
    if ask_git(repository, "check-ignore", "--", os.path.relpath(file, repository)):
        return "git ignores that file"
    if run_git(repository, "status", "--porcelain", "--untracked-files=all", "--", _pathspec(repository, file)):
        return "the file had changes of yours that are not committed"
    return ""


def _commit(repository: Path, file: Path, subject: str) -> Commit:
    only = ("--", _pathspec(repository, file))
    with ExitStack() as undo:
        undo.callback(ask_git, repository, "reset", "--quiet", *only)
        try:
            run_git(repository, "add", *only)
            run_git(repository, "commit", "--quiet", "--only", "--message", subject, *only)
        except GitError as error:
            raise CommandFailed(f"{error}\nThe file was put back as it was.") from None
        undo.pop_all()
    return Commit(str(repository), run_git(repository, "rev-parse", "--short", "HEAD"), subject)


def _pathspec(repository: Path, file: Path) -> str:
    return f":(literal){Path(os.path.relpath(file, repository)).as_posix()}"
