"""How each test runner is told to run some tests only. The strings are patterns over a command's words."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from supervision.engine.anchors.failure import Rerun

Select = Callable[[Sequence[Rerun]], list[str]]


@dataclass(frozen=True)
class Runner:
    name: str  # the words that start it
    usual: str  # how to start it when a wrapper hides the call; empty where that can't be guessed
    select: Select
    drops: str = ""  # options that choose tests, or that make no sense for a few
    valued: str = ""  # options whose value may look like a test's path
    switches: str = ""  # options that take no value
    keeps: str = ""  # plain words that are not tests
    takes_paths: bool = True
    passes_on: bool = False  # what follows `--` goes to another program

    @property
    def named(self) -> str:
        return rf"(?:^|[ /])(?:{self.name})$"


def _unique(words: Iterable[str]) -> list[str]:
    return [word for word in dict.fromkeys(words) if word]


def _escaped(name: str) -> str:
    """`re.escape` also escapes spaces and dashes, which other languages' patterns may refuse."""
    return re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", name)


def _any_of(names: Iterable[str]) -> str:
    escaped = _unique(map(_escaped, names))
    return escaped[0] if len(escaped) == 1 else f"({'|'.join(escaped)})"


def _targets(reruns: Sequence[Rerun]) -> list[str]:
    return _unique(rerun.target for rerun in reruns)


def _files_and_pattern(option: str) -> Select:
    def select(reruns: Sequence[Rerun]) -> list[str]:
        files = _targets(reruns) if all(rerun.target for rerun in reruns) else []
        if not all(rerun.name for rerun in reruns):
            return files
        pattern = _any_of(rerun.name for rerun in reruns).replace("/", r"\/" if "=" in option else "/")
        pattern = re.sub("^-", "[-]", pattern)
        return [option + pattern, *files] if option.endswith("=") else [*files, option, pattern]

    return select


def _each_after(option: str) -> Select:
    return lambda reruns: [word for target in _targets(reruns) for word in (option, target)]


def _joined(option: str, separator: str) -> Select:
    return lambda reruns: [option + separator.join(_targets(reruns))]


def _go(reruns: Sequence[Rerun]) -> list[str]:
    """Go matches each level of a subtest's name apart, so several tests share only their top level."""
    paths = [name.split("/") for name in _unique(rerun.name for rerun in reruns)]
    depth = min(map(len, paths)) if len({path[0] for path in paths}) == 1 else 1
    levels = [f"^{_any_of(path[level] for path in paths)}$" for level in range(depth)]
    return [*_targets(reruns), "-run", "/".join(levels)]


def _cargo(reruns: Sequence[Rerun]) -> list[str]:
    target = reruns[0].target.split()
    if "--doc" in target:  # rustdoc splits a filter at its spaces, so the item's path stands for the test
        return [*target, reruns[0].name]
    names = _unique(rerun.name for rerun in reruns if "--doc" not in rerun.target)
    scope = target if len(_targets(reruns)) == 1 else []
    return [*scope, names[0], "--", "--exact", *names[1:]]


def _deno(reruns: Sequence[Rerun]) -> list[str]:
    return [*_targets(reruns), "--filter", f"/{_any_of(rerun.name for rerun in reruns)}/"]


def _phpunit(reruns: Sequence[Rerun]) -> list[str]:
    return ["--filter", f"/::{_any_of(rerun.name for rerun in reruns)}\\b/"]


def _maven(reruns: Sequence[Rerun]) -> list[str]:
    return [*_joined("-Dtest=", ",")(reruns), "-Dsurefire.failIfNoSpecifiedTests=false"]


_JS_VALUED = r"-[cr]|--(?:config|root|rootDir|dir|require|import|loader|file|projects?|ui|.*[rR]eporters?)"
_JS_DROPS = r"-[tgf]|--(?:testNamePattern|testPathPatterns?|f?grep|coverage.*|watch.*|shard|changed.*|spec)"
_JS_SWITCHES = r"-i|--(?:ci|verbose|runInBand|silent|recursive|exit|run|coverage)"
_CARGO_TARGETS = r"--(?:lib|bins?|tests?|doc|examples?|benches|all-targets|exact)"


def _javascript(name: str, usual: str, option: str, keeps: str = "") -> Runner:
    return Runner(name, usual, _files_and_pattern(option), _JS_DROPS, _JS_VALUED, _JS_SWITCHES, keeps)


RUNNERS = {
    "pytest": Runner(
        r"pytest|py\.test",
        "python -m pytest",
        _targets,
        drops=r"-[km]|-n\w*|--(?:numprocesses|dist|cov.*|lf|last-failed|sw|stepwise|pyargs|junit-?xml)",
        valued=r"-[ckmopW]|--(?:cov.*|ds|rootdir|ignore.*|deselect|basetemp|junit-?xml|confcutdir|.*-file)",
        switches=r"-[qvsxl]+|-r\w+|-n\w+|--(?:verbose|quiet|strict.*|doctest-modules|no-.*|lf|pyargs)",
    ),
    "unittest": Runner(
        r"unittest|(?:manage\.py|django-admin|-m django) test",
        "python -m unittest",
        _targets,
        drops=r"-[kstp]|--(?:pattern|start-directory|top-level-directory|parallel|tag)",
        valued=r"-[kstp]|--(?:pattern|start-directory|top-level-directory|settings|testrunner|pythonpath)",
        switches=r"-[qfcb]|--(?:verbose|keepdb|no-?input|failfast|buffer)",
    ),
    "go": Runner(
        r"go test|gotestsum(?: .*)? --",
        "go test",
        _go,
        drops=r"--?(?:run|coverprofile|bench|fuzz)",
        valued=r"--?(?:run|tags|coverprofile|coverpkg|ldflags|gcflags|exec|skip|modfile|C|bench)",
        switches=r"--?(?:v|race|json|short|cover|failfast|trimpath)",
    ),
    "cargo": Runner(
        r"cargo(?: \+\S+)? (?:test|t)",
        "cargo test",
        _cargo,
        drops=_CARGO_TARGETS,
        valued=r"-[pF]|--(?:package|features|manifest-path|test|bin|target|target-dir|profile|exclude|skip)",
        switches=r"-[qvr]|--(?:lib|doc|release|workspace|all.*|no.*|exact|locked|offline|quiet|.*ignored)",
        takes_paths=False,
        passes_on=True,
    ),
    "nextest": Runner(
        r"cargo(?: \+\S+)? nextest r(?:un)?",
        "cargo nextest run",
        lambda reruns: ["-E", " | ".join(f"test(={rerun.name})" for rerun in reruns)],
        drops="-E|--filterset",
        valued=r"-[pFEP]|--(?:package|features|manifest-path|test|bin|profile|filterset)",
        switches=r"--(?:lib|release|workspace|all.*|no.*|locked)",
    ),
    "jest": _javascript(r"jest(?:\.js)?|react-scripts test", "npx jest", "-t"),
    "vitest": _javascript(r"vitest(?:\.mjs)?", "npx vitest run", "-t", keeps="run"),
    "mocha": _javascript(r"_?mocha(?:\.js)?", "npx mocha", "--grep"),
    "jasmine": _javascript("jasmine", "npx jasmine", "--filter="),
    "playwright": _javascript("playwright test", "npx playwright test", "--grep"),
    "bun": _javascript("bun test", "bun test", "-t"),
    "deno": Runner("deno test", "deno test", _deno, "--filter", "--filter|-c|--config", r"-A|--allow-\w+"),
    "node": Runner(
        r"(?:node|tsx)(?: .*)? --test",
        "node --test",
        _files_and_pattern("--test-name-pattern="),
        drops="--test-name-pattern|--watch",
        valued=rf"{_JS_VALUED}|--test-name-pattern",
    ),
    "maven": Runner(r"mvnw?", "mvn test", _maven, "-Dtest", "-[fsP]|-pl", r"-[qBoUe]|-D.*|-ntp", r"[\w:-]+"),
    "gradle": Runner(
        r"gradlew?(?: .*)? \S*test", "", _each_after("--tests"), "--tests", "--tests|-p", takes_paths=False
    ),
    "rspec": Runner("rspec", "bundle exec rspec", _targets, "-e|--example", "-[rIe]|--require|--example"),
    "phpunit": Runner("phpunit", "vendor/bin/phpunit", _phpunit, "--filter", "-c|--.*"),
    "mix": Runner("mix test", "mix test", _targets, "--cover|--failed"),
    "gtest": Runner(
        r"\./\S*[tT]est[\w.-]*", "", _joined("--gtest_filter=", ":"), "--gtest_filter", keeps=".*"
    ),
    "bats": Runner("bats", "bats", _files_and_pattern("--filter"), "-f|--filter", "-f|--filter"),
}
