"""The portable archive, unpacked in a root that has glibc 2.28 and nothing else."""
import json
import os
import pathlib
import re
import shutil
import subprocess

import pytest

import frames as f
from harness import BUILD, PATIENCE, ROOT, becomes, run, sh, status_of, until

if not os.environ.get("DCBXD_PRIVATE_NETWORK"):
    pytest.exit("these tests make interfaces: run them with tests/run-layer portable")

SYSROOT = BUILD / "portable/libraries/sysroot"
# Not where its units expect it, since the programs must run from any folder.
HOME = "/srv/unpacked"
GLIBC = {"libc.so.6", "libpthread.so.0", "libm.so.6", "ld-linux-x86-64.so.2"}
SHARED = {"libnl-3.so.200": "libnl3", "libnl-genl-3.so.200": "libnl3",
          "libseccomp.so.2": "libseccomp", "libcap-ng.so.0": "libcap-ng"}
LINKED_IN = ["libevent", "libpcap", "jansson", "libyaml", "libconfuse", "zlib"]
# The mounts end with the program, so removing the root cannot reach into them.
ENTER = 'mount --rbind /proc "$0/proc"; mount --rbind /sys "$0/sys"; exec chroot "$0" "$@"'


class System:
    def __init__(self, root):
        self.root, self.home = root, root / HOME[1:]
        for name in ("etc", "proc", "sys", "run", "var/lib", "srv"):
            (root / name).mkdir(parents=True)
        shutil.copytree(SYSROOT / "lib64", root / "lib64", symlinks=True)
        self.write("/etc/nsswitch.conf", "passwd: files\ngroup: files\n")
        self.write("/etc/passwd", "root:x:0:0::/:\nagent:x:321:321::/:\n")
        archive, = BUILD.glob("portable/dcbxd-*.tar.gz")
        run("tar", "-C", root / "srv", "-xf", archive)
        top, = (root / "srv").iterdir()
        top.rename(self.home)

    def write(self, path, text, encoding="utf-8"):
        (self.root / path[1:]).write_text(text, encoding)

    def command(self, program, *args):
        return ["unshare", "--mount", "sh", "-ec", ENTER, self.root, f"{HOME}/{program}", *args]

    def run(self, *args, **options):
        return run(*self.command(*args), **options)

    def binaries(self):
        return [self.home / "dcbxd", self.home / "dcbctl", *(self.home / "lib" / name for name in SHARED)]


@pytest.fixture
def system(folder):
    return System(folder)


@pytest.fixture
def switch(cleanup, switch_on):
    sh("ip link add h0 type veth peer name s0; ip link set h0 up; ip link set s0 up")
    cleanup.callback(sh, "ip link del h0")
    return switch_on("s0")


@pytest.fixture
def start(system, switch, cleanup):
    def make(policy):
        system.write("/etc/dcbxd.conf", policy)
        daemon = subprocess.Popen(system.command("dcbxd"))
        cleanup.callback(daemon.wait, PATIENCE)
        cleanup.callback(daemon.terminate)
        until(lambda: daemon.poll() is not None or switch.heard)
        assert daemon.poll() is None
        return daemon
    return make


def dynamic(binary, tag):
    return re.findall(rf"\({tag}\).*\[(.*)\]", run("readelf", "-d", binary).stdout)


def test_no_symbol_needs_a_newer_glibc(system):
    for binary in system.binaries():
        versions = re.findall(r"Name: GLIBC_(\S+)", run("readelf", "-V", binary).stdout)
        assert max(tuple(map(int, version.split("."))) for version in versions) <= (2, 28), binary


def test_libraries_come_only_from_glibc_and_the_archive(system):
    for binary in system.binaries():
        assert set(dynamic(binary, "NEEDED")) <= GLIBC | set(SHARED), binary
        assert set(dynamic(binary, "(?:RPATH|RUNPATH)")) <= {"$ORIGIN", "$ORIGIN/lib"}, binary


def test_the_root_has_the_old_glibc_and_none_of_our_libraries(system):
    assert "version 2.28" in system.run("../../lib64/libc.so.6").stdout
    shutil.rmtree(system.home / "lib")
    assert "cannot open shared object" in system.run("dcbxd", "-V", status=127).stderr


def test_each_library_has_its_licence_and_each_under_the_lgpl_its_source(system):
    assert {path.name for path in (system.home / "lib").iterdir()} == set(SHARED)
    for name in LINKED_IN:
        own, = (path for path in (system.home / "licenses" / name).iterdir() if path.name != "copyright")
        assert "Copyright" in own.read_text() or "BSD" in own.read_text(), name
    for name in set(SHARED.values()):
        texts = [path.read_text() for path in (system.home / "licenses" / name).iterdir()]
        assert any("GNU LESSER GENERAL PUBLIC LICENSE" in text for text in texts), name
        description, = (system.home / "sources" / name).glob("*.dsc")
        run("dpkg-source", "-x", description, system.root / name)


def test_it_has_the_pages_and_our_licence(system):
    for name in ("COPYING", "README.md", "docs/set-up.md"):
        assert (system.home / name).read_text() == (ROOT / name).read_text()
    pages = {path.name: path.read_text() for path in system.home.glob("man/man?/*")}
    assert sorted(pages) == ["dcbctl.8", "dcbxd.8", "dcbxd.conf.5"]
    assert "Pa /etc/dcbxd.conf" in pages["dcbxd.8"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_it_checks_the_policy_in_etc(system, encoding):
    system.write("/etc/dcbxd.conf", 'port "h0" { profile = roce }', encoding)
    system.run("dcbxd", "-t")
    system.write("/etc/dcbxd.conf", 'port "h0" { profile = rose }', encoding)
    done = system.run("dcbxd", "-t", status=None)
    assert done.returncode and "/etc/dcbxd.conf" in done.stderr and "rose" in done.stderr


@pytest.mark.parametrize("compressed", [False, True])
def test_it_replays_a_capture(system, compressed):
    shutil.copy(ROOT / "pcaps/cee-roce.pcap", system.root)
    if compressed:
        run("gzip", system.root / "cee-roce.pcap")
    done = system.run("dcbctl", "replay", "/cee-roce.pcap" + ".gz" * compressed)
    assert done.stdout == (ROOT / "pcaps/cee-roce.txt").read_text()


def test_it_negotiates_in_its_sandbox_with_the_packages_paths(system, switch, start):
    daemon = start('port "h0" { virtual = true  profile = roce }')
    switch.offer(*f.roce_offer(4))
    becomes(lambda: switch.last().pfc, [4])
    port, = json.loads(system.run("dcbctl", "--json", "show", "h0").stdout)["ports"]
    assert port["state"] == "agreed"
    assert status_of(daemon.pid)["Seccomp"] == ["2"]
    assert (system.root / "run/dcbxd/dcbxd.sock").is_socket()
    until((system.root / "var/lib/dcbxd/ports.json").exists)

    # Now iconv runs inside the sandbox, where it could load no module.
    system.write("/etc/dcbxd.conf", 'port "h0" { pfc { willing = false  priorities = {5} } }', "utf-16")
    system.run("dcbctl", "reload")
    becomes(lambda: switch.last().pfc, [5])

    daemon.terminate()
    assert daemon.wait(PATIENCE) == 0
    becomes(lambda: switch.last().ttl, 0)


def test_it_looks_up_its_user_and_becomes_it(start):
    if pathlib.Path("/proc/self/uid_map").read_text().split()[2] == "1":
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs real root")
    daemon = start('user = "agent"\nport "h0" {}')
    assert status_of(daemon.pid)["Uid"] == ["321"] * 4
