"""The runbook, from the log to the project's page and the brief."""

import itertools
import json
import random

import pytest

from tests.support.cli import git, tree

NO_SCRIPT = 'Exit code 1\nnpm error Missing script: "migrate"'
RED = "Tests  2 failed | 9 passed (11)"


@pytest.fixture
def work(logs):
    """Writes a session of commands that pass, or pairs of a command and its output."""
    quarters = itertools.count()

    def session(*steps, cwd=None):
        hour, quarter = divmod(next(quarters), 4)
        log = logs.session(f"2026-03-10T{hour:02}:{15 * quarter:02}", cwd=cwd).say("Have a look at the cart.")
        for step in steps:
            command, output = (step, "ok") if isinstance(step, str) else step
            log.tool("Bash", {"command": command}, content=output, is_error=output.startswith("Exit code"))
        return log

    return session


def standing(cli, *arguments):
    return sorted(each["text"] for each in cli.consolidate(*arguments)["recipes"] if each["status"] == "open")


def brief(cli):
    return cli.on_hub("brief", "--project", "shop").out


def page(cli):
    return "".join(
        content.decode() for name, content in tree(cli.hub).items() if name.endswith(("shop.md", "shop/README.md"))
    )


# What one session ran, what another did if that differs, and the line.
FORMS = [
    ("npm test 2>&1 | tail -20", "timeout 60 npm run test > out.log", "Test: `npm test`"),
    (
        "uv run pytest tests/a.py -k cart -q",
        "uv run pytest tests/b.py -k tax --tb=short",
        "Test: `uv run pytest <file> -k <filter>`",
    ),
    ("go test ./cart/... -run TestSum -v", "go test ./...", "Test: `go test ./...`"),
    ("cargo test cart::sum", "cargo test rounding", "Test: `cargo test <filter>`"),
    ("cd /home/dev/shop/web && pnpm lint", "(cd web && pnpm lint); git status", "Lint: `cd web && pnpm lint`"),
    ("pnpm --filter api build", "pnpm --filter web build", "Build: `pnpm --filter <name> build`"),
    ("nix develop -c bazel test //...", "", "Test: `nix develop -c bazel test //...`"),
    ("./scripts/seed.sh Xk29fjq81LmZ", "", "Migrate: `./scripts/seed.sh <value>`"),
    ("make -C docs html", "make -C docs html", "Run: `make -C docs html`"),
    ("./mvnw -q clean package", "./mvnw package", "Build: `./mvnw package`"),
    (
        "export PATH=/home/dev/sdk/bin:$PATH && zig build",
        "PATH=/home/dev/sdk/bin:$PATH zig build",
        "Build: `PATH=$HOME/sdk/bin:$PATH zig build`",
    ),
    (
        "source /home/dev/shop/.venv/bin/activate && mypy src",
        "mypy src",
        "Typecheck: `source .venv/bin/activate && mypy src`",
    ),
    (
        "DB_URL=sqlite:///data/app.db alembic upgrade head",
        "",
        "Migrate: `DB_URL=sqlite:///data/app.db alembic upgrade head`",
    ),
    ("python manage.py migrate", "python /home/dev/shop/manage.py migrate", "Migrate: `python manage.py migrate`"),
    ("docker compose exec web bin/rails db:migrate", "", "Migrate: `docker compose exec web bin/rails db:migrate`"),
    ("python scripts/import.py march", "python scripts/import.py april", "Run: `python scripts/import.py <name>`"),
    ("SHOP_KEY=quince npm run e2e", "", "Test: `SHOP_KEY=<value> npm run e2e`"),
    ("npx prisma generate --schema /srv/a/b.prisma", "", "Generate: `npx prisma generate --schema <path>`"),
]


@pytest.mark.parametrize(("first", "second", "line"), FORMS)
def test_the_simplest_whole_form_is_kept(cli, work, first, second, line):
    work(first, first)
    assert standing(cli) == []
    work(second or first)
    assert standing(cli, "--since", "2026-03-01") == [line]
    assert not any(word in content for content in tree(cli.hub).values() for word in (b"/home/dev", b"/srv", b"quince"))


def test_what_looks_around_destroys_or_did_not_pass_is_none(cli, work):
    steps = [
        "ls src && grep -rn test src",
        "git push --force",
        "npm ls && npm view react && npm install left-pad",
        "docker compose logs web; docker ps",
        "npx prisma migrate status; npx prisma migrate reset",
        "npm run db:reset; make clean; docker compose down -v",
        "npx prisma db push --accept-data-loss",
        "./scripts/drop_tables.sh",
        "python -c 'print(1)'; python /tmp/try.py; pytest --help",
        "cd /srv/other && make build",
        "conda run -n shop sh -c 'cd api && pytest'",
        ("npm test 2>&1 | tail -3", RED),
        ("npm run migrate 2>&1 | tail", NO_SCRIPT.partition("\n")[2]),
        ("cargo build | tail", "error: could not compile `shop`"),
    ]
    for part in (steps[:6], steps[6:]) * 2:
        work(*part)
    assert standing(cli) == []


def test_it_is_on_the_page_in_the_brief_and_found(cli, work):
    for _ in range(2):
        work("cd web && npm test")
    [recipe] = cli.consolidate()["recipes"]
    assert (recipe["command"], recipe["count"], len(recipe["sources"])) == ("cd web && npm test", 2, 2)
    assert f"- Test: `cd web && npm test` ^{recipe['id']}" in page(cli).partition("How to run it")[2]
    assert "- Test: `cd web && npm test`\n" in brief(cli)
    assert cli.on_hub("search", "--json", "how do I run the tests").json["results"][0]["id"] == recipe["id"]
    before = tree(cli.hub)
    cli.consolidate("--since", "2026-03-01")
    assert tree(cli.hub) == before


def test_the_brief_gives_the_eight_most_used(cli, work):
    for start in (0, 0, 5, 5, 5):
        work(" && ".join(f"make part-{letter}" for letter in "abcdefghijkl"[start : start + 7]))
    assert len(standing(cli)) == 12
    told = brief(cli)
    assert told.count("`make part-") == 8 and all(f"part-{letter}" in told for letter in "fghijkl")


@pytest.mark.parametrize(
    "command", ["npm run deploy", "ssh shop-1 uptime", "RAILS_ENV=production bin/rails db:migrate"]
)
def test_a_deploy_or_a_login_is_told_only_if_pinned(cli, work, command):
    work(command), work(command)
    [recipe] = cli.consolidate()["recipes"]
    assert recipe["text"] in page(cli).partition("told only if pinned")[2]
    assert recipe["command"] not in brief(cli)
    cli.on_hub("pin", recipe["id"])
    assert recipe["command"] in brief(cli)


@pytest.mark.parametrize(
    ("later", "is_open"),
    [
        ([("npm run migrate", NO_SCRIPT), "npm run db:migrate"], False),
        ([("npm run migrate", NO_SCRIPT), "npm run schema"], False),
        ([("npm run migrate", NO_SCRIPT), "npm test"], True),
        ([("cd web && npm run migrate", NO_SCRIPT), "npm run db:migrate"], True),
        ([("npm run migrate", f"Exit code 1\n{RED}"), "npm run db:migrate"], True),
        ([("npm run migrate", NO_SCRIPT), "npm run db:migrate", "npm run migrate"], True),
    ],
)
def test_it_ends_when_it_breaks_and_another_takes_over(cli, work, later, is_open):
    work("npm run migrate"), work("npm run migrate"), work(*later)
    assert ("Migrate: `npm run migrate`" in standing(cli)) == is_open


def test_another_way_to_start_it_takes_its_place(cli, work):
    work("pytest"), work("pytest")
    [old] = cli.consolidate()["recipes"]
    work(("pytest", "Exit code 127\nbash: pytest: command not found"), "poetry run pytest")
    [new] = cli.consolidate("--since", "2026-03-01")["recipes"]
    assert (new["id"], new["command"], new["status"]) == (old["id"], "poetry run pytest", "open")


@pytest.mark.parametrize(
    ("command", "file", "with_it", "without"),
    [
        ("npm run lint", "package.json", json.dumps({"scripts": {"lint": "x"}}), json.dumps({"scripts": {}})),
        ("make lint", "Makefile", "all lint: a.c\n\tcc a.c\n", "all: a.c\n\tlint a.c\n"),
        ("./scripts/lint.sh", "scripts/lint.sh", "true", None),
    ],
)
def test_it_ends_while_its_script_is_gone(cli, work, home, command, file, with_it, without):
    (path := home / "shop" / file).parent.mkdir(parents=True)
    git(home / "shop", "init")
    path.write_text(with_it)
    work(command, cwd=home / "shop"), work(command, cwd=home / "shop")
    assert standing(cli) == [f"Lint: `{command}`"]
    path.write_text(without) if without else path.unlink()
    assert standing(cli, "--since", "2026-03-01") == []
    assert command not in brief(cli)
    path.write_text(with_it)
    assert standing(cli, "--since", "2026-03-01") == [f"Lint: `{command}`"]


def test_a_script_of_another_package_is_not_sought_at_the_root(cli, work, home):
    (home / "shop").mkdir()
    (home / "shop/package.json").write_text("{}")
    for _ in range(2):
        work("pnpm --filter web lint", cwd=home / "shop")
    assert standing(cli) == ["Lint: `pnpm --filter web lint`"]


@pytest.mark.parametrize("flags", [(), ("--purge",)])
def test_a_forgotten_one_never_comes_back(cli, work, flags):
    work("make quince-tests")
    cli.consolidate()
    work("make quince-tests")
    work(("make quince-tests", "Exit code 127\nbash: make: command not found"))
    cli.on_hub("forget", cli.consolidate("--since", "2026-03-01")["recipes"][0]["id"], *flags)
    assert not flags or not any(b"Test: " in content or b"Test|" in content for content in tree(cli.hub).values())
    work("make quince-tests"), work("make quince-tests")
    assert standing(cli, "--since", "2026-03-01") == []


@pytest.mark.parametrize("seed", range(3))
def test_many_runs_remember_what_one_does(cli, work, tmp_path, seed):
    chance = random.Random(seed)
    steps = ["npm run migrate", ("npm run migrate", NO_SCRIPT), "npm run db:migrate", "pytest -k a", "uv run pytest"]
    for _ in range(8):
        work(*chance.choices(steps, k=3))
    for hour in range(3):
        cli.set_clock(f"2026-03-10T{hour:02}:{15 * chance.randrange(4) + 14}:00+00:00")
        often = standing(cli)
    cli.hub = tmp_path / "other"
    assert often == standing(cli) != []
