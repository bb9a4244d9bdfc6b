# `--hub .` makes the hub the repository being committed, whatever JARVIS_HUB says.
# `verbose` shows warnings, which do not fail a commit. The `--` lets a file's name start with a hyphen.
- id: hubtool-check
  name: hubtool check
  description: Run all of hubtool's rules on the files being committed.
  entry: hubtool check --hub .
  args: [--]
  language: python
  stages: [pre-commit]
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: hubtool-frontmatter
  name: hubtool frontmatter
  description: Top-level notes have a name and a description.
  entry: hubtool check --hub . --rule frontmatter
  args: [--]
  language: python
  files: '(?i)^[^/]+\.md$'
  stages: [pre-commit]
  require_serial: true
  minimum_pre_commit_version: "3.2.0"

- id: hubtool-stale-projects
  name: hubtool stale projects
  description: Warn of active projects with no commit in 30 days.
  entry: hubtool check --hub . --rule stale-project
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit]
  verbose: true
  minimum_pre_commit_version: "3.2.0"
