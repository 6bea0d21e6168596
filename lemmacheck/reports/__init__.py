"""The report of a run: what it holds, how it is shown, and how stored ones are read, merged and compared.

| module | job |
|---|---|
| `report` | the `Report`, and the exit status that follows from it. report.schema.json describes its JSON |
| `run_text`, `failure_text` | the words that all formats share: for the run, and for a claim that failed |
| `formats/` | JSON, JUnit XML, Markdown, HTML and GitHub's annotations |
| `output` | saves the files of `--report`, and prints to the terminal |
| `reading`, `migration` | validate a stored report, and convert one of an earlier format |
| `merging` | joins the reports of shards |
| `baseline` | lists the changes since an earlier report. The rules are in `engine/baselines/` |
"""
