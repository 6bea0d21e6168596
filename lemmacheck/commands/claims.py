from pathlib import Path

from lemmacheck.terminal import AsJson, ClaimFiles, print_json, print_table


def claims(claims: ClaimFiles = None, as_json: AsJson = False) -> None:
    """List the claims, with their sources and the roles that they bind."""
    from lemmacheck.catalogue import claims_for_display

    headings = [claim.heading() for claim in claims_for_display(Path.cwd(), claims).values()]
    if as_json:
        print_json({"claims": headings})
        return
    rows = [(it["id"], ", ".join(it["roles"]), f"{it['statement']} [{it['source']}]") for it in headings]
    print_table([("claim", "roles", "statement [source]"), *rows])
