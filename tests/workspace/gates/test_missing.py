import pytest

from supervision.engine.anchors import Anchor
from supervision.engine.settings import ProjectSettings
from supervision.workspace.gates.missing import FailedGate, what_is_missing
from supervision.workspace.git.repository import open_repository
from tests.support.repos import make_repo, write_files

TRACKED = {
    "src/shop/__init__.py": "",
    "tests/test_slug.py": "import freezegun\nfrom words import slugify\n\ndef test_slugify(): ...\n",
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["PyYAML>=6"]\n',
    "package.json": '{"name": "shop", "dependencies": {"@big/ui": "1"}}',
    "go.mod": "module example.com/shop\n",
}
UNTRACKED = {
    "src/shop/_version.py": "",
    "build/lib/shop/_version.py": "",
    "src/gen/schema.ts": "",
    "data/rates.json": "",
    "version.go": 'package shop\n\nconst Version = "1"\n',
    "src/built.rs": "",
    "node_modules/left/gen/absent.js": "",
}
CASES = {  # what the gate said: what is missing
    "ModuleNotFoundError: No module named 'shop._version'": ["src/shop/_version.py"],
    "ImportError: cannot import name '_version' from 'shop' (/x/src/shop/__init__.py)": [
        "src/shop/_version.py"
    ],
    "Cannot find module './gen/schema' from 'src/a.ts'": ["src/gen/schema.ts"],
    "Cannot find module '/x/src/gen/schema.js' imported from /x/src/a.js": ["src/gen/schema.ts"],
    "FileNotFoundError: [Errno 2] No such file or directory: '/x/data/rates.json'": ["data/rates.json"],
    "./main.go:4:9: undefined: Version": ["version.go"],
    "error[E0583]: file not found for module `built`": ["src/built.rs"],
    "No module named 'yaml'": ["yaml"],
    "No module named 'freezegun'": ["freezegun"],
    "Cannot find package '@big/ui' imported from /x/a.js": ["@big/ui"],
    "no required module provides package example.org/money; to add it:": ["example.org/money"],
    # These are of code that is yet to be written.
    "No module named 'shop.discount'": [],
    "No module named 'words'": [],
    "No module named 'coupons'": [],
    "cannot import name 'discount' from 'shop'": [],
    "Cannot find module './gen/absent'": [],
    "./main_test.go:4:9: undefined: Discount": [],
    "no required module provides package example.com/shop/tax": [],
}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    root = make_repo(tmp_path_factory.mktemp("shop"), TRACKED)
    write_files(root, UNTRACKED)
    return open_repository(root)


@pytest.mark.parametrize("said", CASES)
def test_a_missing_file_or_dependency_is_told_from_code_that_is_yet_to_be_written(repository, said):
    failure = FailedGate(anchors=[Anchor(file="tests/test_slug.py", message=said)])

    missing = what_is_missing(repository, "HEAD", ProjectSettings(), failure, plan="Add coupons.")

    assert [*missing.files, *missing.dependencies] == CASES[said]
