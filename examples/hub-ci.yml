# Save as .github/workflows/hub.yml in your hub, and replace OWNER with hubtool's address.
name: Check the hub

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install git+https://github.com/OWNER/hubtool
      - run: hubtool check --hub . --format github
