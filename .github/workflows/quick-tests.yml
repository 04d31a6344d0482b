name: Quick tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  quick:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"] # ONNX Runtime has no wheel for a later one
        versions: [newest]
        include:
          - { os: macos-15-intel, python: "3.13", versions: newest }
          - { os: ubuntu-latest, python: "3.11", versions: lowest }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --editable '.[test]'
      - if: matrix.versions == 'lowest'
        run: python scripts/lowest_versions.py | xargs python -m pip install
      - run: python -m pytest --quick --numprocesses auto --dist loadgroup
