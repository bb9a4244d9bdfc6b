# Save as .github/workflows/hub.yml in your hub. In that repository's settings, add the Actions variable
# HUBTOOL_SOURCE: what pip should install, such as `git+` and the address that you cloned hubtool from, or the path of
# a wheel in the hub. The name `hubtool` on PyPI is another project.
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
      - run: pip install "${HUBTOOL_SOURCE:?set this Actions variable to where hubtool comes from}"
        env:
          HUBTOOL_SOURCE: ${{ vars.HUBTOOL_SOURCE }}
      - run: hubtool check --hub . --format github
