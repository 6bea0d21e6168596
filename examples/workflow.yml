# Copy to .github/workflows/. The implementations to check are in [tool.lemmacheck] of pyproject.toml.
name: lemmacheck

on:
  pull_request:
  schedule:
    - cron: "17 2 * * *"

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      # A pull request gets the same cases every time; each night gets more cases, and new ones.
      PROFILE: ${{ github.event_name == 'schedule' && 'deep' || 'ci' }}
      SEED: ${{ github.event_name == 'schedule' && github.run_id || '0' }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      # Your project, with lemmacheck among its test dependencies.
      - run: pip install ".[test]"
      - run: >-
          lemmacheck check --profile "$PROFILE" --seed "$SEED" --baseline lemmacheck-baseline.json
          --regressions tests/regressions
          --report out/report.json --report out/report.xml --report out/report.md --report out/report.html
      - if: ${{ !cancelled() && hashFiles('out/report.md') != '' }}
        run: cat out/report.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: lemmacheck-report
          # Commit a new file of tests/regressions, and every later run tries it first.
          path: |
            out
            tests/regressions
