"""Go and cargo build from what the user has downloaded. A run writes no caches but the runs' own."""

import hashlib
import os
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest

from supervision.engine.settings import ProjectSettings
from supervision.processes.masking import Masker
from supervision.processes.sandbox.grants import Purpose
from supervision.workspace.gates.clean_checkout import CleanCheckout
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


def clean_checkout(machine, **settings):
    return CleanCheckout(
        machine.repository, machine.zqk_home / "clean", ProjectSettings(**settings), Masker()
    )


def test_an_edit_to_a_runs_packages_never_reaches_the_clean_checkout(machine):
    install = (
        'mkdir -p "$UV_CACHE_DIR"; cd "$UV_CACHE_DIR"; test -e dep || echo released | tee dep downloaded'
    )
    with clean_checkout(machine, setup=install).load("HEAD") as shell:
        cache = shell.run_command('echo "$UV_CACHE_DIR"', purpose=Purpose.GATE, timeout=60).tail.strip()
    Path(cache, "downloaded").unlink()
    machine.output(f"{install}; echo edited > dep")
    assert not machine.run(f"echo edited > {cache}/dep").passed

    with clean_checkout(machine, setup=install).load("HEAD") as shell:
        found = shell.run_command('cat "$UV_CACHE_DIR"/*', purpose=Purpose.GATE, timeout=60)
    assert found.tail.split() == ["released"]


def test_the_clean_checkout_downloads_again_once_the_caches_are_deleted(full):
    write_files(full.home, {"bin/go": '#!/bin/sh\nmkdir -p "$GOMODCACHE/dep"\n'})
    (full.home / "bin/go").chmod(0o755)
    full.env["PATH"] = f"{full.home}/bin:{full.env['PATH']}"
    for _ in range(2):
        with clean_checkout(full, setup="go mod download").load("HEAD") as shell:
            assert shell.run_command('ls "$GOMODCACHE/dep"', purpose=Purpose.GATE, timeout=60).passed
        shutil.rmtree(full.zqk_home / "caches")
