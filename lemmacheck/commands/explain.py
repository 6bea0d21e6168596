import inspect
from pathlib import Path
from textwrap import dedent, indent
from typing import Annotated

import typer

from lemmacheck.terminal import AsJson, ClaimFiles, print_json, printable


def explain(
    claim_id: Annotated[str, typer.Argument(metavar="ID", help="A claim, as `claims` lists it.")],
    claims: ClaimFiles = None,
    as_json: AsJson = False,
) -> None:
    """Show one claim: its statement, source, predicate and evidence."""
    from lemmacheck.catalogue import claims_for_display, unknown

    known = claims_for_display(Path.cwd(), claims)
    if claim_id not in known:
        raise unknown("claim", claim_id, known)
    claim = known[claim_id]
    predicate = "\n".join(dedent(inspect.getsource(lemma)) for lemma in claim.lemmas)
    evidence = [
        {
            "kind": check.kind,
            "check": check.name,
            "scope": check.scope_text,
            "on_instance": bool(check.instance),
        }
        for check in claim.checks
    ]
    promises = {role.name: inspect.getdoc(role.adapter) or "" for role in claim.roles_used if role.is_public}
    if as_json:
        print_json({**claim.heading(), "predicate": predicate, "evidence": evidence, "promises": promises})
        return
    sections = {
        f"{claim.id} ({claim.source})": claim.statement,
        "Premise, which no test can establish": claim.premise,
        "Rests on": ", ".join(claim.rests_on),
        "Predicate": predicate.rstrip(),
        "Evidence under the profile ci": "\n".join(
            f"{it['kind']}: {it['scope']} ({it['check']}{', with --instance' if it['on_instance'] else ''})"
            for it in evidence
        ),
        **{f"Role {name}": promise or "Takes --impl." for name, promise in promises.items()},
    }
    print(
        printable("\n\n".join(f"{title}\n{indent(text, '  ')}" for title, text in sections.items() if text))
    )
