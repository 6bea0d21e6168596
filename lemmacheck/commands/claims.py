from pathlib import Path

from lemmacheck.terminal import AsJson, ClaimFiles, Tests, print_json, print_table


def claims(claims: ClaimFiles = None, tests: Tests = None, as_json: AsJson = False) -> None:
    """List the claims, with their sources and the roles that they bind."""
    from lemmacheck.running.options.project_file import read_project_settings
    from lemmacheck.running.worker.loading import catalogue_for_display

    known = catalogue_for_display(
        read_project_settings(Path.cwd()).overridden(claims=claims, tests=tests).plan()
    ).claims
    headings = [claim.heading() for claim in known.values()]
    if as_json:
        print_json({"claims": headings})
        return
    rows = [("claim", "roles", "statement [source]")]
    for heading in headings:
        source = "" if heading["source"] == "ours" else f" [{heading['source']}]"
        rows.append((heading["id"], ", ".join(heading["roles"]), heading["statement"] + source))
    print_table(rows)
