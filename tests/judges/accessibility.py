"""axe-core, which finds what keeps a page from people with screen readers or poor sight."""

from playwright.sync_api import Page

from tests.judges.availability import skip_if_unavailable
from tests.judges.install import node_modules

AXE = "axe-core@4.14.1"


def serious_violations(page: Page) -> list[str]:
    """Each rule of serious or critical impact that the page breaks, with one place."""
    with skip_if_unavailable():
        source = (node_modules(AXE) / "axe-core" / "axe.min.js").read_text("utf-8")
    page.evaluate(source)  # a script tag could be refused by the page's own policy
    found = page.evaluate("async () => (await axe.run({resultTypes: ['violations']})).violations")
    return [
        f"{rule['id']}: {rule['nodes'][0]['html'][:200]}"
        for rule in found
        if rule["impact"] in ("serious", "critical")
    ]
