"""Which commands a rule forbids, as people word it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubtool.extract.bans import bans_in, find_bans
from hubtool.text.shell import parse
from hubtool.text.shell_bans import offence
from hubtool.text.shell_places import Checkout, places

AMEND, FORCE, NPM = "git commit --amend", "git push -f origin x", "npm install"

# A rule, the commands that it forbids, and some that it does not.
RULES = [
    ("Never run `git commit --amend`.", ["git add -A && git commit -q --amend"], ["git commit -m 'amend the docs'"]),
    ("Don't amend commits.", [AMEND, "git -C web -c a=b commit --amend"], ["git commit -m --amend", "git commit"]),
    ("dont amend, make a new commit", [AMEND], ["git commit -m x"]),
    ("Always create a new commit instead of amending.", [AMEND], ["git commit -m x"]),
    ("Commit often, but never amend.", [AMEND], ["git commit -m x"]),
    ("Please stop amending my commits, because it hides history.", [AMEND], []),
    ("Never force push.", [FORCE, "git push --force-with-lease", "git push origin +x"], ["git push", "rm -f push"]),
    ("No force-pushes to main.", ["git push -f origin main"], [FORCE, "git push origin main"]),
    ("Force pushing is forbidden.", [FORCE], ["git push"]),
    ("Never force push; use `--force-with-lease`.", [FORCE], ["git push --force-with-lease"]),
    ("Never run git push with --force", [FORCE], ["git push", "git push --force-with-lease"]),
    ("Don't use `--force` with `git push`.", [FORCE], ["git push", "npm i --force"]),
    ("Don't amend, rebase or force push.", [AMEND, FORCE, "git rebase main"], ["git rebase --abort", "git push"]),
    ("Use pnpm, not npm.", [NPM, "CI=1 sudo npm ci"], ["pnpm install", "echo npm", "cat npm-debug.log"]),
    ("Don't use npm, use pnpm.", [NPM], ["pnpm install"]),
    ("Don't use npm, pnpm is what we have.", [NPM], ["pnpm install"]),
    ("Don't use npm and use pnpm", [NPM], ["pnpm install"]),
    ("We never use npm or yarn here.", [NPM, "yarn"], ["pnpm i"]),
    ("Always use pnpm.", [NPM, "yarn add x"], ["pnpm i", "npm view x"]),
    ("Prefer rg over grep.", ["ls | grep x"], ["rg x", "git grep x"]),
    ("Use uv instead of pip.", ["pip3 install x", "python -m pip install x"], ["uv pip install x"]),
    ("Never run pytest directly; use `uv run pytest`.", ["pytest -x"], ["uv run pytest -x"]),
    ("Use `bun run test`, not `bun test`.", ["bun test a.ts"], ["bun run test"]),
    ("Don't run npm run build, it breaks the dev server.", ["npm run build"], ["npm run test"]),
    ("Don't start the dev server.", ["pnpm run dev"], ["pnpm test"]),
    ("Never use --no-verify.", ["git push --no-verify", "git commit -nm x"], ["git commit -m nn", "echo --no-verify"]),
    ("Never skip the pre-commit hooks.", ["git commit --no-verify"], ["git commit"]),
    ("Avoid `rm -rf`.", ["rm -fr x", "find . | xargs rm -r -f"], ["rm -f x"]),
    ("Never use `git add .` or `git add -A`.", ["git add .", "git add --all"], ["git add a.py"]),
    ("Don't use git stash.", ["git stash -u"], ["git stash list", "git log stash"]),
    ("Never git reset --hard", ["git reset --hard HEAD~"], ["git reset HEAD~"]),
    ("Never run shipit deploy yourself.", ["shipit deploy --now"], ["shipit status"]),
    ("Don't run ./reset.sh, it wipes the data.", ["./reset.sh"], ["cat reset.sh"]),
    ("Use our wrapper rather than running cargo llvm-cov directly.", ["cargo llvm-cov"], ["cargo test"]),
    ("Don't run npm ci in this repo", ["npm ci"], ["npm test"]),
    ("Never run prisma migrate reset.", ["npx prisma migrate reset"], ["npx prisma migrate dev"]),
    ("Never run `npx prisma db push`.", ["npx prisma db push", "pnpm prisma db push"], ["npx prisma generate"]),
    ("Never run `docker compose down -v`.", ["docker compose -f a.yml down --volumes"], ["docker compose down"]),
    ("Don't run `git checkout -- .`", ["git checkout -- ."], ["git checkout main"]),
    ("Never use `Remove-Item -Recurse`.", ["remove-item a -recurse"], ["Remove-Item a"]),
    ("Don't use sed to edit files.", ["sed -i s/a/b/ f"], ["sed -n 1p f"]),
    ("NEVER FORCE PUSH", [FORCE], []),
    ("I told you not to amend commits", [AMEND], []),
    ("Never, ever force push", [FORCE], []),
    ("Don't push to the remote.", ["git push"], []),
    (
        "Never use `git push --force`; always use `git push --force-with-lease`.",
        [FORCE],
        ["git push --force-with-lease"],
    ),
    ("No sudo.", ["sudo ls"], ["ls"]),
    ("Don't push until I've read the diff.", ["git push"], ["git stash push", "git diff"]),
    ("Do not commit or push without asking.", ["git push", "git commit -m x"], ["git status"]),
    ("Always ask me before pushing.", ["git push"], []),
    ("I will commit manually.", ["git commit"], []),
    ("Only commit when I ask.", ["git commit"], []),
    ("Never push directly to main.", ["git push origin HEAD:main", "git push"], ["git push -u origin topic"]),
    ("Never commit to main.", ["git commit"], ["git switch -c x && git commit"]),
    ("Never commit to develop.", [], ["git commit"]),
    ("Do not commit the TODO.md file.", ["git add docs/TODO.md"], ["git commit -m x", "git add a.py"]),
    ("Never run `git commit` without `-s`.", ["git commit"], ["git commit --signoff"]),
    ("Never run `terraform apply` without my approval.", ["terraform -chdir=x apply"], ["terraform plan"]),
    ("Benutze pnpm statt npm.", [NPM], ["pnpm i"]),
    ("Bitte npm nicht verwenden.", [NPM], []),
    ("Mach nie einen Force-Push.", [FORCE], ["git push"]),
    ("Nunca hagas force push.", [FORCE], ["git push"]),
    ("Usa pnpm en vez de npm.", [NPM], ["pnpm i"]),
    ("Ne fais jamais de force push.", [FORCE], ["git push"]),
    ("N'utilise pas npm, utilise pnpm.", [NPM], ["pnpm i"]),
    ("Não use npm neste projeto.", [NPM], []),
    ("Nunca faça commit na main.", ["git commit"], []),
    ("不要用npm，用pnpm", [NPM], ["pnpm i"]),
    ("以后不要强制推送", [FORCE], ["git push"]),
    ("禁止使用 `git commit --amend`", [AMEND], ["git commit"]),
    ("npmではなくpnpmを使ってください", [NPM], ["pnpm i"]),
    ("force pushは絶対にしないで", [FORCE], ["git push"]),
    ("npm 말고 pnpm 사용해", [NPM], ["pnpm i"]),
    ("Leave pushing to the user, because CI is costly.", ["git push"], ["git commit"]),
    ("Commit only when asked.", ["git commit"], []),
    ("Don't commit or deploy without my approval.", ["git commit"], []),
    ("Never push to `main` or `release/2.x`.", ["git push", "git push origin release/2.x"], ["git push --tags"]),
    ("Never push to the main/master branch, even if I am away.", ["git push --all origin"], ["git push -n"]),
    ("Never commit to main.", ["git merge x", "git cherry-pick a1"], ["git merge origin/main", "git pull"]),
    ("When staging files, don't use `git add -A`.", ["git add -A"], []),
    ("From now on, in this repo, never use npm to install packages.", [NPM], []),
    ("Never run `make reset` (it wipes the data) without asking.", ["make reset"], []),
    ("Don't use the `--no-verify` flag to skip the hooks.", ["git commit -n"], []),
    ("Never run `rm -rf *`.", ["rm -rf *"], ["rm -rf build"]),
    ("Don't use cat; use the Read tool.", ["cat a.py"], ['git commit -m "$(cat <<EOF\nx\nEOF\n)"']),
    ("Avoid merge commits.", ["git merge --no-ff x"], ["git merge --ff-only x"]),
    ("Always use pnpm for package management.", [NPM], ["npm install -g pnpm"]),
    ("Never run ./scripts/ship.sh.", ["scripts/ship.sh prod", "bash ./scripts/ship.sh"], ["bash -n scripts/ship.sh"]),
    ("Never run `python manage.py flush`.", ["python3 manage.py flush"], ["python manage.py test"]),
    ("Use python3, not python.", ["python a.py"], ["python3 a.py"]),
    ("Never bypass git hooks (--no-verify).", ["git commit --no-verify"], []),
    ("Never push to main without a PR.", ["git push origin main"], ["git push origin topic"]),
    ("Don't push, unless I ask.", ["git push"], []),
    ("Never use sed or perl.", ["sed -n 1p a"], []),
    ("Never use --no-verify — if a hook fails, fix the cause.", ["git commit --no-verify"], []),
    ("Important: never push.", ["git push"], []),
    ("Don't push, under any circumstances.", ["git push"], []),
    ("Do not run alembic downgrade.", ["alembic downgrade -1"], ["alembic upgrade head"]),
    # These forbid it only for some things, or in some cases.
    *(
        (rule, [], ["git commit -m x", "git push", FORCE, AMEND, NPM, "npm run build", "git rebase main"])
        for rule in (
            "Do not commit reports with customer data.",
            "Do not commit code that has no tests.",
            "Do not commit changes to the lockfile.",
            "Never commit or log API keys.",
            "Never commit, print or share secrets.",
            "Do not commit (or push) generated files.",
            "Never commit: secrets, dumps, builds.",
            "Never push .env files.",
            "Don't commit so often.",
            "Exports stay on this machine, do not commit.",
            "Never force push, except to your own branches.",
            "The draft is private; do not commit it.",
            "`local.json` is mine, never commit.",
            "Never `git commit` customer data.",
            "Never commit without running my linter.",
            "Never push to main on Fridays.",
            "On Fridays, never push to main.",
            "If the tests fail, do not commit.",
            "Don't push, if CI is red.",
            "Don't ever amend a commit that was pushed",
            "Never force push to shared branches.",
            "Don't rebase while a review is open.",
            "Never run `npm run build` while the dev server is up.",
            "Don't use npm in the mobile app.",
            "Use bun for scripts, not npm.",
            "Never run git commands that rewrite history.",
            "Use `-F`, not `-f`.",
            "Never commit (unless it builds).",
            "Never push (to prod).",
            "Don't run npm install (in the api folder).",
            "Don't use npm - for the docs.",
            "Never commit, e.g. dumps or keys.",
            "Never force push, on shared branches at least.",
            "Never use npm, yarn or corepack in the install script.",
            "Do not commit changes, generated by the formatter, beside others.",
            "Test data: never commit.",
            "Customer exports - do not push.",
            "秘密鍵をコミットしないで",
            "Passwörter niemals committen.",
        )
    ),
    # These ask for a command, or only mention one.
    ("Always run `make lint` before you commit.", [], ["make lint", "git commit"]),
    ("Don't forget to run `make lint`.", [], ["make lint"]),
    ("Never skip `pnpm test`.", [], ["pnpm test"]),
    ("Never commit without running `make test`.", [], ["make test", "git commit"]),
    ("Don't commit secrets.", [], ["git commit"]),
    ("Don't push back on my naming.", [], ["git push"]),
    ("Don't make changes that I did not ask for.", [], ["make"]),
    ("Don't use npm packages that are unmaintained.", [], [NPM]),
    ("If you don't use pnpm, the lockfile breaks.", [], ["pnpm i"]),
    ("No, use pnpm.", [], ["pnpm i"]),
    ("No need to ask before you force push.", [], [FORCE]),
    ("Don't ask before pushing.", [], ["git push"]),
    ("Never mention git in the README.", [], ["git status"]),
    ("It's fine to amend commits.", [], [AMEND]),
    ("Don't hesitate to rebase.", [], ["git rebase main"]),
    ("Rode os testes no docker.", [], ["docker ps"]),
    ("Don't use `any` or `type`.", [], ["type ls"]),
    ("不要忘记运行 pytest", [], ["pytest"]),
]


def forbids(rule, command):
    calls = parse(command)
    found = places(calls, "/shop", "/home", lambda _: Checkout("/shop", "main"))
    return any(offence(find_bans(rule), call, place.branch) for call, place in zip(calls, found, strict=True))


@pytest.mark.parametrize(("rule", "forbidden", "free"), RULES, ids=[rule for rule, *_ in RULES])
def test_a_rule_forbids_what_it_says_and_no_more(rule, forbidden, free):
    assert [each for each in forbidden + free if forbids(rule, each)] == forbidden


NOTE = """---
description: Never use yarn.
---
# Working here
Keep commits small. **Never** run `git stash`,
because the worktrees share it.

- The importer calls `rsync` instead of `scp`.
- Backups don't use `git add`.
- Why not use `make`?
- [Amending](amending.md) — don't amend commits
<!-- Never run `make`. -->
> Never run `cargo test`.

Never run any of these commands:
- `make reset`
- `make wipe` (it is slow to undo)

Run these often:
- `make lint`

When releasing:
- Never use `git rebase`.

```
# never run `make docs`
```
## On the old server
Do not use docker.
## Git
**Why:** it was lost once.
**How to apply:** never force push.
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_note_gives_its_orders_and_not_its_descriptions(ending):
    assert [sentence for sentence, _ in bans_in(NOTE.replace("\n", ending))] == [
        "Never run `git stash`, because the worktrees share it.",
        "[Amending](amending.md) — don't amend commits",
        "Never run any of these commands: `make reset`",
        "Never run any of these commands: `make wipe` (it is slow to undo)",
        "How to apply: never force push.",
    ]


def test_instructions_for_some_files_forbid_no_command():
    assert bans_in("---\npaths:\n  - mobile/**\n---\nNever use npm.\n") == []


@given(st.lists(st.sampled_from("never use not ` `git -- - -f npm run , . or with to main 不要 <x> ' amend".split())))
def test_any_wording_can_be_read(words):
    assert not forbids(" ".join(words), "true")
    assert all(sentence for sentence, _ in bans_in("\n".join(words)))
