import pytest

from tests.docs import markdown
from tests.support.needs import ROOT
from tests.support.programs import finished
from tests.support.repos import git

WORK = """
case $CHANGE in
  */fix-total) printf 'def total(prices):\\n    return sum(prices)\\n' > cart.py ;;
  *readme*) echo '# Shop' > README.md ;;
  *) printf 'def discounted(price, percent=0):\\n    return price * (1 - percent / 100)\\n' >> cart.py ;;
esac
tick
"""


@pytest.mark.slow
@pytest.mark.exhaustive
def test_the_quickstart_works_as_typed_once_zqk_is_installed(zqk):
    del zqk.env["ZQK_SANDBOX"]
    zqk.actor(apply=WORK)
    user = zqk.folder / "user"
    (user / ".gitconfig").write_text("[user]\nname = reader\nemail = reader@localhost\n")
    install, *steps = markdown.blocks((ROOT / "docs/quickstart.md").read_text(), "sh")
    assert "make install" in install

    typed = finished(zqk, "bash", "-exc", "".join(steps))

    assert typed.code == 0, typed.out + typed.err
    shop = user / "zqk-shop"
    assert "Proof: proven" in git(shop, "log", "--grep", "Change: fix-total")
    assert git(shop, "rev-list", "--count", "main") == "4"
