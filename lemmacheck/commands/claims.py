from pathlib import Path

from lemmacheck.terminal import AsJson, ClaimFiles, Tests, print_json, print_table


def claims(claims: ClaimFiles = None, tests: Tests = None, as_json: AsJson = False) -> None:
    """List the claims, with their sources and roles.

    With --claims or --tests, only yours. Otherwise those of your project, and then the installed ones.
    """
    from lemmacheck.running.options.project_file import read_project_settings
    from lemmacheck.running.worker.loading import catalogue_for_display

    settings = read_project_settings(Path.cwd()).overridden(claims=claims, tests=tests)
    catalogue = catalogue_for_display(settings.plan())
    listed = [claim for claim in catalogue.claims.values() if claim.id in catalogue.own]
    if not claims and not tests:
        listed += [claim for claim in catalogue.claims.values() if claim.id not in catalogue.own]
    headings = [claim.heading() for claim in listed]
    if as_json:
        print_json({"claims": headings})
        return
    rows = [("claim", "roles", "statement [source]")]
    for heading in headings:
        source = "" if heading["source"] == "ours" else f" [{heading['source']}]"
        rows.append((heading["id"], ", ".join(heading["roles"]), heading["statement"] + source))
    print_table(rows)
