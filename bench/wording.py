"""Made-up things for people and the assistant to say, varied enough that no two days read alike."""

from random import Random

_SYLLABLES = "ba co di fu ga he ki lo mu ne po ra si ta vo wi zu lan mer tor".split()
_THINGS = (
    "cache queue parser invoice export login session webhook scheduler index migration router uploader report "
    "search checkout profile token sitemap thumbnail importer dashboard mailer locale feed schema worker"
).split()
_VERBS = "add fix rename split move test document remove simplify profile retry validate cache log sort".split()
_TOOLS = "SQLite Postgres Redis Kafka gRPC YAML TOML cron Docker pytest ruff Vite Nginx".split()
_REASONS = ("it is simpler", "we have one writer", "the old one leaks memory", "customers asked for it", "it is free")
_HABITS = (
    *("commit and push", "commit this please", "open a pull request", "run the tests", "update the changelog"),
    *("rebase on main", "look at the review comments and fix them", "fix the lint errors", "ok", "continue", "yes"),
)


def word(chance: Random) -> str:
    return "".join(chance.choices(_SYLLABLES, k=chance.randint(2, 3)))


def thing(chance: Random) -> str:
    return f"{word(chance)} {chance.choice(_THINGS)}"


def task(chance: Random) -> str:
    return f"{chance.choice(_VERBS)} the {thing(chance)}"


def prose(chance: Random, sentences: int) -> str:
    return " ".join(
        f"I will {task(chance)}, so that the {thing(chance)} no longer waits for the {thing(chance)}."
        for _ in range(sentences)
    )


def finding(chance: Random) -> str:
    """A closing reply, which names a cause about one time in eight."""
    cause = f"The root cause is that the {thing(chance)} reads the {thing(chance)} before it is saved. "
    changes = "".join(f"- `src/{word(chance)}.py`: {task(chance)}\n" for _ in range(chance.randint(1, 6)))
    return f"{cause * (chance.random() < 0.125)}{prose(chance, chance.randint(2, 12))}\n\n{changes}"


def plan(chance: Random) -> str:
    steps = "".join(f"\n### {number}. {task(chance)}\n\n{prose(chance, 6)}\n" for number in range(1, 7))
    return f"# {task(chance).capitalize()}\n\n## Context\n\n{prose(chance, 5)}\n\n## Steps\n{steps}"


def command(chance: Random) -> str:
    name = word(chance)
    return chance.choice(
        (
            f"make test TESTS=tests/test_{name}.py 2>&1 | tail -40",
            f"cd src && grep -rn '{thing(chance)}' {name}/ | head -20",
            f"git diff --stat -- src/{name}.py && git status --short",
            f"python -m pytest -q tests/{name} -k {word(chance)}",
        )
    )


def item(chance: Random) -> str:
    first, second = chance.sample(_TOOLS, 2)
    return chance.choice(
        (
            f"Let's use {first} instead of {second} for the {thing(chance)}, because {chance.choice(_REASONS)}.",
            f"we decided to drop the {thing(chance)} and keep the {thing(chance)}",
            f"Never {task(chance)} without asking me first.",
            f"Remind me to {task(chance)} tomorrow.",
        )
    )


def turn(chance: Random) -> str:
    """About a fifth hold something to remember, a fifth are routine, and one in twelve is a paste."""
    draw = chance.random()
    if draw < 0.2:
        return item(chance)
    if draw < 0.4:
        return chance.choice(_HABITS)
    if draw < 0.48:
        trace = "".join(f'  File "src/{thing(chance)}.py", line {chance.randint(1, 900)}, in run\n' for _ in range(30))
        return f"this fails:\nTraceback (most recent call last):\n{trace}ValueError: should never be empty"
    if draw < 0.7:
        return f"why does the {thing(chance)} call the {thing(chance)} twice? Is that the {thing(chance)}?"
    return f"Please {task(chance)}. It breaks when the {thing(chance)} is empty, and then {task(chance)} too."
