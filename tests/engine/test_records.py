import json

from supervision.engine.anchors import Anchor
from supervision.engine.delta import Delta
from supervision.engine.records import from_plain, to_plain

# A file name that is not UTF-8 reaches Python with a surrogate in it.
ANCHOR = Anchor(file="caf\udce9.py", line=3, message="é")


def test_anchors_survive_storage():
    stored = json.loads(json.dumps(to_plain((ANCHOR,))))
    assert from_plain(tuple[Anchor, ...], stored) == (ANCHOR,)


def test_a_delta_survives_storage():
    stored = json.loads(json.dumps(to_plain(Delta(new=(ANCHOR,)))))
    assert from_plain(Delta, stored) == Delta(new=(ANCHOR,))


def test_a_record_from_another_release_opens():
    assert from_plain(Delta, {"new": [{"test": "a", "later": 1}]}) == Delta(new=(Anchor(test="a"),))
