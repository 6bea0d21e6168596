name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # Debian, for its Chromium package.
    container: python:3.11-bookworm
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
      - run: bash .ci/run
