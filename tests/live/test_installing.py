"""An install from a git clone, and the Debian package made there, once that clone is gone."""
import json
import os
import re
import shutil
import subprocess

import pytest

from population import WORKLOADS


def run(*command, env=None, **options):
    done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}:\n{done.stdout[-2000:]}{done.stderr}"
    return done.stdout


@pytest.fixture(scope="module")
def folder(sandaudit, tmp_path_factory):
    """Holds `prefix` and the package, and `root`, where that is unpacked."""
    folder = tmp_path_factory.mktemp("install")
    origin, clone = folder / "origin.git", folder / "clone"
    # Under CI, ./dev would build all again with warnings fatal.
    env = {name: value for name, value in os.environ.items() if not re.match("CI$|GIT_|DEB|DESTDIR$", name)}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    # A repository of its own, so that what is not yet committed is tested too.
    run("git", "init", "--bare", origin, env=env)
    git = ("git", "--git-dir", origin, "--work-tree", sandaudit.root, "-c", "user.name=test", "-c", "user.email=")
    run(*git, "add", "--all", env=env)
    run(*git, "commit", "--message", "All of it", env=env)
    run("git", "clone", origin.as_uri(), clone, env=env)
    run("meson", "setup", "build", "--buildtype=plain", f"--prefix={folder}/prefix", env=env, cwd=clone)
    run("meson", "install", "-C", "build", env=env, cwd=clone)
    run("./dev", "package", env=env, cwd=clone)
    (package,) = clone.glob("build/*.deb")
    run("dpkg-deb", "--extract", shutil.move(package, folder), folder / "root")
    shutil.rmtree(clone)
    shutil.rmtree(origin)
    return folder


@pytest.fixture(params=["prefix", "root/usr"], ids=["clone", "package"])
def installed(request, folder, plane, config):
    """Runs a command with that install and kubectl on the path, as the auditor."""
    env = {"PATH": f"{folder / request.param}/bin:{plane.programs}:/usr/bin:/bin", "HOME": folder,
           "MANPATH": folder / request.param / "share/man", "KUBECONFIG": config(), "LC_ALL": "C.UTF-8"}
    return lambda line: run(*line.split(), env=env, cwd=folder)


@pytest.mark.parametrize("program", ["sandaudit", "kubectl sandaudit"])
def test_it_audits_the_demo_and_a_live_cluster(installed, sandaudit, program):
    assert installed(f"{program} --demo") == sandaudit.run("--demo").stdout
    report = json.loads(installed(f"{program} scan -o json -n careless -n guarded -n leaky"))
    verdicts = sandaudit.verdicts(report)
    assert report["source"]["input"] == "live" and set(verdicts) == WORKLOADS
    assert [verdicts[name]["runtime-class"] for name in ("guarded/task", "leaky/task")] == ["pass", "fail"]


def test_man_finds_both_names_and_kubectl_the_completions(installed):
    assert "--fail-on" in installed("man sandaudit") == installed("man kubectl-sandaudit")
    assert installed("kubectl __complete sandaudit scan --profile str").split() == ["strict", ":4"]


def test_the_package_is_named_and_laid_out_as_debian_wants(folder, sandaudit):
    version, architecture = sandaudit.run("--version").stdout.split()[1], run("dpkg", "--print-architecture").strip()
    listing = run("dpkg-deb", "--contents", folder / f"sandaudit_{version}_{architecture}.deb").splitlines()
    assert {line.split()[1] for line in listing} == {"root/root"}
    assert {"./usr/share/" + name for name in (
        "bash-completion/completions/sandaudit", "zsh/vendor-completions/_sandaudit", "man/man1/sandaudit.1.gz",
        "fish/vendor_completions.d/sandaudit.fish", "doc/sandaudit/copyright")} <= {line.split()[5] for line in listing}


def test_the_package_depends_on_just_the_libraries_that_it_links(folder):
    libraries = re.findall(r"NEEDED +(\S+)", run("objdump", "-p", folder / "root/usr/bin/sandaudit"))
    owners = {line.split(":")[0] for line in run("dpkg", "--search", *(f"*-linux-*/{name}" for name in libraries))
              .splitlines() if not line.startswith("diversion")}
    (package,) = folder.glob("*.deb")
    depends = {entry.split()[0] for entry in run("dpkg-deb", "--field", package, "Depends").split(",")}
    assert "libjansson4" in depends and depends == owners
