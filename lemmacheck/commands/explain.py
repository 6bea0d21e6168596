import inspect
from pathlib import Path
from textwrap import dedent, indent
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lemmacheck.terminal import AsJson, ClaimFiles, print_json, printable

if TYPE_CHECKING:
    from lemmacheck.engine.claims import Claim


def explain(
    name: Annotated[
        str, typer.Argument(metavar="ID|SOURCE", help='A claim\'s id, or a source such as "Lemma 7.2".')
    ],
    claims: ClaimFiles = None,
    as_json: AsJson = False,
) -> None:
    """Show a claim, or all those of a source: statement, predicate and evidence."""
    from lemmacheck.catalogue import unknown
    from lemmacheck.catalogue.citations import cites, mentions
    from lemmacheck.running.options.project_file import read_project_settings
    from lemmacheck.running.worker.loading import catalogue_for_display

    known = catalogue_for_display(read_project_settings(Path.cwd()).overridden(claims=claims).plan()).claims
    found = [known[name]] if name in known else [it for it in known.values() if cites(it.source, name)]
    found = found or [it for it in known.values() if mentions(it.source, name)]
    if not found:
        raise unknown("claim", name, known)
    if as_json:
        print_json(_as_data(found[0]) if name in known else {"claims": list(map(_as_data, found))})
    else:
        print(printable("\n\n\n".join(_as_text(claim) for claim in found)))


def _as_data(claim: "Claim") -> dict[str, Any]:
    evidence = [
        {
            "kind": check.kind.name,
            "check": check.name,
            "scope": check.scope_text,
            "on_instance": bool(check.instance),
        }
        for check in claim.checks
    ]
    return {
        **claim.heading(),
        "predicate": "\n".join(dedent(inspect.getsource(lemma)) for lemma in claim.lemmas),
        "evidence": evidence,
        "promises": {
            role.name: inspect.getdoc(role.adapter) or "" for role in claim.roles_used if role.is_public
        },
    }


def _as_text(claim: "Claim") -> str:
    data = _as_data(claim)
    sections = {
        claim.id if claim.source == "ours" else f"{claim.id} ({claim.source})": claim.statement,
        "It assumes, since no test can establish it": claim.premise,
        "Rests on": ", ".join(claim.rests_on),
        "Predicate": data["predicate"].rstrip(),
        "Evidence under the profile ci": "\n".join(
            f"{it['kind']}: {it['scope']} ({it['check']}{', with --instance' if it['on_instance'] else ''})"
            for it in data["evidence"]
        ),
        **{f"Role {name}": promise or "Takes --impl." for name, promise in data["promises"].items()},
    }
    return "\n\n".join(f"{title}\n{indent(text, '  ')}" for title, text in sections.items() if text)
