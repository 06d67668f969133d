"""Go and cargo build from what the user has downloaded, and never write the user's caches."""

import hashlib
import os
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.support.needs import program
from tests.support.repos import write_files

pytestmark = pytest.mark.slow

USERS_RUSTUP = os.environ.get("RUSTUP_HOME") or str(Path.home() / ".rustup")


def files_under(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def test_go_takes_a_module_from_the_users_cache(machine):
    downloads = machine.home / "go/pkg/mod/cache/download/example.com/dep/@v"
    write_files(downloads, {"v1.0.0.mod": "module example.com/dep\n", "v1.0.0.info": '{"Version": "v1.0.0"}'})
    with zipfile.ZipFile(downloads / "v1.0.0.zip", "w") as archive:
        archive.writestr("example.com/dep@v1.0.0/dep.go", "package dep\n")
    write_files(machine.home, {".config/go/env": "GOPROXY=off\nGOSUMDB=off\n"})
    write_files(machine.worktree, {"go.mod": "module shop\nrequire example.com/dep v1.0.0\n"})
    machine.env["PATH"] = f"{Path(program('go')).parent}:{machine.env['PATH']}"
    before = files_under(machine.home)

    found = machine.output("go mod download all && go list -m -f '{{.Dir}}' example.com/dep").split()[-1]
    assert Path(found, "dep.go").is_file() and Path(found).is_relative_to(machine.zqk_home)
    assert files_under(machine.home) == before


def test_cargo_follows_the_users_settings(machine):
    crate = {"Cargo.toml": '[package]\nname = "dep"\nversion = "1.0.0"\n', "src/lib.rs": ""}
    write_files(machine.folder / "dep", crate)
    registry = machine.home / "crates"
    registry.mkdir()
    with tarfile.open(registry / "dep-1.0.0.crate", "w:gz") as archive:
        archive.add(machine.folder / "dep", "dep-1.0.0")
    digest = hashlib.sha256((registry / "dep-1.0.0.crate").read_bytes()).hexdigest()
    entry = f'{{"name": "dep", "vers": "1.0.0", "deps": [], "cksum": "{digest}", "features": {{}}}}'
    config = f'[source.crates-io]\nreplace-with = "own"\n[source.own]\nlocal-registry = "{registry}"\n'
    write_files(machine.home, {"crates/index/3/d/dep": entry, ".cargo/config.toml": config})
    manifest = '[package]\nname = "shop"\nversion = "1.0.0"\n[dependencies]\ndep = "1"\n'
    write_files(machine.worktree, {"Cargo.toml": manifest, "src/lib.rs": ""})
    machine.env["PATH"] = f"{Path(program('cargo')).parent}:{machine.env['PATH']}"
    machine.env["RUSTUP_HOME"] = USERS_RUSTUP
    before = files_under(machine.home)

    assert "dep v1.0.0" in machine.output("cargo tree --offline")
    assert not machine.run('echo "[build]" >> "$CARGO_HOME/config.toml"').passed
    assert files_under(machine.home) == before
