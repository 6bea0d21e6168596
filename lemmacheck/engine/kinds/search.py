"""Evidence by search: drawn and listed cases, of which none failed."""

from lemmacheck.engine.kinds import Kind, figure
from lemmacheck.engine.results import Evidence


class Search(Kind):
    name, rank = "search", 30
    is_guided = True
    shrink_steps = 20_000

    def figures(self, entry: Evidence) -> list[str]:
        figures = super().figures(entry)
        if entry.get("longest"):
            figures.insert(1, f"up to {figure(entry['longest'])} items long")
        return figures


KIND = Search()
