"""Imports, judged by what dcbxd makes of the result beside a policy written by hand."""
import json
import tempfile

from harness import DCBCTL, DCBXD, ROOT, run

SAMPLES = ROOT / "tests/imports"


def imported(kind, content, *args, status=0):
    with tempfile.TemporaryDirectory() as folder:
        with open(f"{folder}/in", "wb") as file:
            file.write(content if isinstance(content, bytes) else content.encode())
        return run(DCBCTL, "import", kind, "in", *args, cwd=folder, status=status)


def notes(kind, content, *args):
    report = json.loads(imported(kind, content, "--json", *args).stdout)
    return [(n["line"], n["message"]) for n in report["notes"]]


def refusal(kind, content, *args):
    done = imported(kind, content, *args, status=1)
    assert done.stdout == ""
    return done.stderr.splitlines()[-1]


def stub_tools(folder):
    """An environment whose mlnx_qos and cma_roce_tos only append their arguments to the file `calls`."""
    for name in ("mlnx_qos", "cma_roce_tos"):
        (folder / name).write_text(f'#!/bin/sh\necho "$*" >>{folder}/calls\n')
        (folder / name).chmod(0o755)
    return {"PATH": f"{folder}:/usr/bin:/bin"}


def meaning(policy, *ports):
    return run(DCBXD, "-t", "-v", "-c", "/dev/stdin", *ports, input=policy).stdout


def fixed(keys, title="eth0"):
    return 'port "%s" { willing = false  %s }\n' % (title, keys)


AS_SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Latin-1": lambda text: (text + "# caf\xe9\n").encode("latin-1"),
    "no last newline": lambda text: text.rstrip().encode(),
    "code fence": lambda text: ("```sh\n" + text.split("\n", 1)[1] + "```\n").encode(),
    "trailing blanks": lambda text: text.replace("\n", " \n").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "typography": lambda text: text.replace(" --", " \u2013").replace('"', "\u201d").encode(),
}
