name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      # Ubuntu denies Chromium's sandbox the user namespaces that it needs.
      QTWEBENGINE_CHROMIUM_FLAGS: --no-sandbox
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11" # the oldest that the command line supports
      - run: .ci/run

  windows-and-macos:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13" # official Anki's
      - run: pip install -e ".[dev]"
      - run: python -m pytest

  # Apart from publishing, so that nothing from the repository or from pip runs with write access.
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install --no-deps .
      - name: Refuse a tag that differs from the version
        if: github.ref_type == 'tag'
        run: |
          version=$(memaid --version)
          expected=v${version#memaid }
          if [[ $GITHUB_REF_NAME != "$expected" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but by manifest.json it must be $expected."
            exit 1
          fi
      - run: memaid release --output dist
      - if: github.ref_type == 'tag'
        uses: actions/upload-artifact@v6
        with:
          name: release
          path: dist
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: [linux, windows-and-macos, build]
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: release
      - run: sha256sum -c SHA256SUMS
      - name: Attach the files to the tag's release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NOTES: >-
            Download the file for your computer, or the one that ends in `-all.ankiaddon`, which
            suits any. In Anki choose Tools → Add-ons → Install from file, and restart.
            `CHANGELOG.md` lists what is new.
        run: >-
          gh release create "$GITHUB_REF_NAME" ./*.ankiaddon SHA256SUMS
          --verify-tag --title "MemAid ${GITHUB_REF_NAME#v}" --notes "$NOTES"
