"""The manual's shell commands, taken from its own text, and a shell to type them in.

tests/replay/test_manual.py takes a command for tested if a test names it in a call of block() or
command(), so their arguments must be literals. A script gets one with: manual.py PAGE START
"""
import os
import re
import sys

from harness import BUILD, ROOT, run

PAGES = ["README.md", "conf/ansible/README.md",
         *sorted(str(path.relative_to(ROOT)) for path in (*ROOT.glob("docs/*.md"), *ROOT.glob("man/*.in")))]


def blocks(page):
    """Each is a list of commands. In a transcript, those are the lines that begin with a prompt."""
    text = (ROOT / page).read_text()
    if page.startswith("man/"):
        return [[line.replace(r"\(aq", "'").replace("@sysconfdir@", "/etc")]
                for line in re.findall(r"^\.Dl (.*)", text, re.M)]
    found = [re.findall(r"^(?:.*[|\\]\n)*[^#\n].*", body, re.M) if language in ("sh", "bash") else
             re.findall(r"^\$ (.*)", body, re.M)
             for language, body in re.findall(r"^```(\w*)\n(.*?)^```", text, re.S | re.M)]
    return [[re.sub(r" {2,}# .*", "", line) for line in lines] for lines in found if lines]


def block(page, start):
    """The commands of the one block that begins so."""
    only, = (lines for lines in blocks(page) if lines[0].startswith(start))
    return only


def command(page, start):
    only, = {line for lines in blocks(page) for line in lines if line.startswith(start)}
    return only


class Shell:
    """A reader's shell in `folder`, in which the usual socket and policy are those of `host`."""

    def __init__(self, folder, host=None, **env):
        self.folder, self.host = folder, host
        self.env = {**os.environ, "HOME": str(folder), "LC_ALL": "C.UTF-8", **env}
        self.env["PATH"] = f"{folder}:{BUILD}:{self.env['PATH']}"
        self.provide("sudo", 'exec "$@"')
        self.provide("dcbctl", f'exec {BUILD}/dcbctl {f"-S {host.socket}" if host else ""} "$@"')

    def provide(self, name, script):
        (self.folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / name).chmod(0o755)

    def arguments(self, *lines):
        text = "\n".join(lines)
        if self.host:
            text = text.replace("/etc/dcbxd.conf", str(self.host.config))
            text = text.replace("/run/dcbxd/dcbxd.sock", str(self.host.socket))
        return ["bash", "-e", "-o", "pipefail", "-c", f"cd {self.folder}; exec 2>&1\n{text}"]

    def __call__(self, *lines, status=0):
        """What the lines print on both streams, unwrapped. They end at the first that fails."""
        said = run(*self.arguments(*lines), status=status, env=self.env, input="").stdout
        assert "Sanitizer" not in said and "runtime error" not in said, said
        return " ".join(said.split())


if __name__ == "__main__":
    print(command(*sys.argv[1:]))
