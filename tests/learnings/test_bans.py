"""Which commands a rule forbids, as people word it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubtool.extract.learnings.bans import find_bans
from hubtool.text.shell import parse
from hubtool.text.shell_bans import is_broken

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
    ("Don't ever amend a commit that was pushed", [AMEND], ["git push"]),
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


@pytest.mark.parametrize(("rule", "forbidden", "free"), RULES, ids=[rule for rule, *_ in RULES])
def test_a_rule_forbids_what_it_says_and_no_more(rule, forbidden, free):
    bans = find_bans(rule)
    assert [each for each in forbidden + free if is_broken(bans, parse(each), lambda: "main")] == forbidden


@given(st.lists(st.sampled_from("never use not ` `git -- - -f npm run , . or with to main 不要 <x> ' amend".split())))
def test_any_wording_can_be_read(words):
    assert not is_broken(find_bans(" ".join(words)), parse("true"), lambda: "")
