# Tests every change, and publishes the main branch's book.
# In the repository's settings, set Pages to deploy from GitHub Actions.
name: Book

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      # With this set, a missing corpus fails its tests and cannot skip them.
      COTRAIN_DATA: /home/runner/corpora
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          # One test updates a course folder that the first release wrote.
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - uses: actions/cache@v5
        with:
          path: ${{ env.COTRAIN_DATA }}
          key: corpora-${{ hashFiles('cotrain/datasets/corpora.py') }}
      - uses: mamba-org/setup-micromamba@v2
      # The runner has Chromium. With these two as well, .ci/run does not ask for Ubuntu's snap of it.
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends weka libreoffice-calc
      - run: make data
      - run: .ci/run
      - run: .venv/bin/cotrain book _build/site
      - run: .venv/bin/cotrain book _build/student --student
      - run: mv _build/student/html _build/site/html/student
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/site/html

  oldest:
    # The oldest Python that the README promises, with each library at its lower bound.
    runs-on: ubuntu-22.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11.0"
      - run: make book
      # This job has neither Weka nor LibreOffice, so their tests may skip.
      - run: CI= make test-oldest

  publish:
    if: github.ref == 'refs/heads/main' && github.event_name != 'pull_request'
    needs: [test, oldest]
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
