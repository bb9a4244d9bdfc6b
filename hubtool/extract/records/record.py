"""What a record says. All of it is plain text."""

from datetime import date

from msgspec import Struct


class Record(Struct, omit_defaults=True):
    session: str
    project: str
    day: date  # on which the session began
    title: str
    branch: str = ""  # empty on the trunk
    tickets: list[str] = []
    pull_requests: list[str] = []
    summary: str = ""  # a model's
    wanted: str = ""  # the person's first request; none where a plan opened the session
    then: list[str] = []  # those of their later requests that led to the most
    picked: list[str] = []  # the person's answers to the assistant's questions
    found: list[str] = []  # from here on, the assistant's words
    chosen: list[str] = []
    changed: list[str] = []
    open: list[str] = []
    stopped: str = ""  # the client's recap
    commits: list[str] = []
    files: list[str] = []
    uncommitted: list[str] = []  # the files edited since the last commit
    tests: str = ""  # how the last test run went

    def prose(self) -> str:
        """One labelled line for each thing that it says."""
        parts = {
            "Title": [self.title],
            "Summary (model)": [self.summary],
            "Branch": [self.branch],
            "Tickets": [", ".join([*self.tickets, *self.pull_requests])],
            "Wanted (person)": [self.wanted, *self.then],
            "Found (assistant)": self.found,
            "Picked (person)": self.picked,
            "Chosen (assistant)": self.chosen,
            "Changed (assistant)": self.changed,
            "Open (assistant)": self.open,
            "Stopped (assistant)": [self.stopped],
            "Commit": self.commits,
            "Uncommitted": [", ".join(self.uncommitted)],
            "Last test run": [self.tests],
            "Files": [", ".join(self.files)],
        }
        return "\n".join(f"{name}: {text}" for name, texts in parts.items() for text in texts if text)
