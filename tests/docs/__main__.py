"""Writes the generated parts of the manual again. `make docs` runs this."""

from tests.docs.generated import PAGES, regenerated
from tests.support.needs import ROOT

for name in PAGES:
    page = ROOT / name
    text = regenerated(name)
    if text != page.read_text():
        page.write_text(text)
        print(f"Wrote {name}")
