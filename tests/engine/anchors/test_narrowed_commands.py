"""Each derived command is run with the real tool: it must fail the same way, and run fewer tests."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from supervision.workspace.commands.gate_logs import read_findings
from tests.support import needs
from tests.support.repos import write_files

JS_TOOLS = needs.TOOLS / "js" / "node_modules"
NAME = "costs $(touch injected) (1+1) 'a' `b`"
PYTEST = {
    "test_a.py": f"import pytest\n@pytest.mark.parametrize('n', ['fine', {NAME!r}])\n"
    "def test_n(n):\n    assert n == 'fine'\n",
    "Makefile": "test:\n\tpython -m pytest -q\n",
}
UNITTEST = {
    "test_a.py": "import unittest\nclass T(unittest.TestCase):\n"
    "    def test_a(self): self.fail()\n    def test_ab(self): pass\n",
    "manage.py": "from django.conf import settings\nfrom django.core import management\n"
    "settings.configure()\nmanagement.execute_from_command_line()\n",
}
GO = {
    "go.mod": "module shop\ngo 1.19\n",
    "cart/a_test.go": f'package cart\nimport "testing"\nfunc TestAB(t *testing.T) {{}}\n'
    f'func TestA(t *testing.T) {{ t.Run("{NAME}", func(t *testing.T) {{ t.Fatal("no") }}) }}\n',
}
RUST = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "mod tests {\n#[test] fn a() { panic!() }\n#[test] fn ab() {}\n}\n",
}
RUST_DOC = RUST | {"src/lib.rs": "/// ```\n/// assert!(false);\n/// ```\npub fn a() {}\n#[test] fn b() {}\n"}
GTEST = {"a.cpp": "#include <gtest/gtest.h>\nTEST(Cart, A) { FAIL(); }\nTEST(Cart, AB) {}\n"}
RSPEC = {"spec/a_spec.rb": "describe 'cart' do\n  it('a') { expect(1).to eq 2 }\n  it('ab') {}\nend\n"}
PHPUNIT = {
    "ATest.php": "<?php class ATest extends PHPUnit\\Framework\\TestCase {\n"
    "function testA() { $this->fail(); }\nfunction testAB() { $this->assertTrue(true); } }\n"
}
DEBIAN_MAVEN = Path("/usr/share/maven-repo")
POM = """<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId>
<version>1</version><build><plugins>{plugins}</plugins></build><properties>
<maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target>
</properties><dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version>
</dependency></dependencies></project>"""
JUNIT = """package shop; import org.junit.*;
public class CartTest { @Test public void a() { Assert.fail(); } @Test public void ab() {} }"""
BATS = {"a.bats": '@test "adds (1+1)" {\n  false\n}\n@test "other" {\n  true\n}\n'}


def javascript(runner, preamble=""):
    failing = f'it("{NAME}", () => {{ throw new Error("no") }})'
    return {
        "package.json": f'{{"scripts": {{"test": "{runner}"}}}}',
        "test/a.test.js": f'{preamble}describe("cart", () => {{\n{failing}\nit("fine", () => {{}})\n}})\n',
    }


PLAYWRIGHT_IMPORT = 'const it = require("@playwright/test").test, { describe } = it\n'
NODE = javascript("node --test", 'const { describe, it } = require("node:test")\n')


RARER = {
    "bun test": javascript(""),
    "deno test --no-config": {
        "a_test.js": f'Deno.test("{NAME}", () => {{ no }})\nDeno.test("b", () => {{}})\n'
    },
    "cargo-nextest nextest run": RUST,
    "mix test": {
        "mix.exs": 'defmodule A do\nuse Mix.Project\ndef project, do: [app: :a, version: "0.1.0"]\nend\n',
        "test/test_helper.exs": "ExUnit.start()",
        "test/a_test.exs": 'defmodule T do\nuse ExUnit.Case\ntest "a", do: flunk()\ntest "b", do: :ok\nend\n',
    },
    "gradle --offline --no-daemon test": {
        "build.gradle": "apply plugin: 'java'\n"
        "dependencies { testImplementation files('/usr/share/java/junit4.jar') }\n",
        "src/test/java/shop/CartTest.java": JUNIT.replace("@Test public void ab() {}", ""),
        "src/test/java/shop/OtherTest.java": "public class OtherTest { @org.junit.Test public void b() {} }",
    },
}


def run_gate(command, folder):
    path = os.pathsep.join([str(JS_TOOLS / ".bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
    settings = {
        name: value for name, value in os.environ.items() if not name.startswith(("DJANGO", "PYTEST"))
    }
    log = folder.with_suffix(".log")
    with log.open("w") as output:
        done = subprocess.run(
            command, shell=True, cwd=folder, env=settings | {"PATH": path}, stdout=output, stderr=output
        )
    return read_findings(log, command=command, exit_code=done.returncode, repo=folder)


def check_narrowing(command, files, folder):
    write_files(folder, files)
    full = run_gate(command, folder)
    assert full.narrow, folder.with_suffix(".log").read_text()
    narrowed = run_gate(full.narrow, folder)
    assert [anchor.identity for anchor in narrowed.anchors] == [full.anchors[0].identity]
    assert (full.tests_ran, narrowed.tests_ran) == (2, 1)
    assert not (folder / "injected").exists()


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("python -m pytest", PYTEST),
        ("python -m unittest discover", UNITTEST),
        ("python manage.py test", UNITTEST),
    ],
)
def test_python(command, files, tmp_path):
    check_narrowing(command, files, tmp_path / "repo")


@pytest.mark.toolchain
@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("make test", PYTEST),
        ("go test -v ./...", GO),
        ("go test -json ./...", GO),
        ("cargo test", RUST),
        ("cargo test", RUST_DOC),
        ("node --test --test-reporter=tap", NODE),
        ("node --test --test-reporter=spec", NODE),
    ],
)
def test_compilers_own_runners(command, files, tmp_path):
    needs.program(command.split()[0])
    check_narrowing(command, files, tmp_path / "repo")


@pytest.mark.toolchain
@pytest.mark.parametrize(
    "runner", ["jest", "vitest run --globals", "mocha", "jasmine test/a.test.js", "playwright test"]
)
@pytest.mark.exhaustive
def test_javascript_behind_npm(runner, tmp_path):
    if not JS_TOOLS.exists():
        needs.missing("the packages of tests/toolchains/package.json are not installed in .tools/js")
    (tmp_path / "node_modules").symlink_to(JS_TOOLS)
    preamble = PLAYWRIGHT_IMPORT if "playwright" in runner else ""
    check_narrowing("npm test", javascript(runner, preamble), tmp_path / "repo")


@pytest.mark.toolchain
@pytest.mark.parametrize(
    ("command", "files"), [("rspec", RSPEC), ("phpunit ATest.php", PHPUNIT), ("bats .", BATS)]
)
def test_further_runners(command, files, tmp_path):
    needs.program(command.split()[0])
    check_narrowing(command, files, tmp_path / "repo")


@pytest.mark.toolchain
@pytest.mark.exhaustive
def test_maven(tmp_path):
    """Offline, with the plugins that Debian packages."""
    needs.program("mvn")
    plugins = ""
    for name in ("compiler", "resources", "surefire"):
        found = [path.name for path in DEBIAN_MAVEN.glob(f"org/apache/maven/plugins/maven-{name}-plugin/*")]
        if not found:
            needs.missing(f"Debian's maven-{name}-plugin is not installed")
        version = max(found, key=lambda version: list(map(int, version.split("."))))
        plugins += (
            f"<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>"
        )
    subprocess.run(["cp", "-rL", DEBIAN_MAVEN, tmp_path / "m2"], capture_output=True)  # some links dangle
    files = {"pom.xml": POM.format(plugins=plugins), "src/test/java/shop/CartTest.java": JUNIT}
    check_narrowing("mvn -B -o -Dmaven.repo.local=../m2 test", files, tmp_path / "repo")


@pytest.mark.toolchain
def test_googletest(tmp_path):
    if subprocess.run([needs.program("pkg-config"), "--exists", "gtest_main"]).returncode:
        needs.missing("GoogleTest is not installed")
    check_narrowing("g++ a.cpp -lgtest -lgtest_main -o unit_test && ./unit_test", GTEST, tmp_path / "repo")


@pytest.mark.opt_in
@pytest.mark.parametrize("command", RARER)
def test_runners_that_ci_does_not_install(command, tmp_path):
    needs.program(command.split()[0])
    check_narrowing(command.replace("cargo-nextest", "cargo"), RARER[command], tmp_path / "repo")
