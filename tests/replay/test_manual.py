"""Each command in the manual is run by a test, or is listed here with the reason why it is not."""
import ast
import re

import manual
from harness import DCBCTL, ROOT, run

# These run the tests or build for them, so a script above the tests runs them.
RUN_BY_SCRIPT = {
    "./bootstrap demo": ".ci/run",
    "./bootstrap check": ".ci/run",
    "./bootstrap deb": "tests/systems/run",
}
CANNOT_RUN = {
    "buildah build": "It pulls its base from a registry. tests/kubernetes/run builds on a local base.",
    "buildah push": "It needs the site's registry.",
}


def calls():
    """The function and the arguments of each use that a test or a script makes of the manual."""
    for path in ROOT.glob("tests/**/*.py"):
        text = path.read_text()
        for node in ast.walk(ast.parse(text if "import manual" in text else "")):
            if isinstance(node, ast.Call) and ast.unparse(node.func) in ("manual.block", "manual.command"):
                yield node.func.attr, [ast.literal_eval(argument) for argument in node.args]
    for path in ROOT.glob("tests/*/run"):
        for arguments in re.findall(r"manual\.py\" (\S+) '(.*?)'", path.read_text()):
            yield "command", arguments


def untested():
    everything = {(page, line) for page in manual.PAGES for lines in manual.blocks(page) for line in lines}
    assert len(everything) > 50
    for function, (page, start) in calls():
        found = getattr(manual, function)(page, start)
        everything -= {(page, line) for line in (found if function == "block" else [found])}
    return sorted(everything)


def test_each_command_is_run_by_a_test_or_has_a_reason():
    left, listed = untested(), (*RUN_BY_SCRIPT, *CANNOT_RUN)
    assert [f"{page}: {line}" for page, line in left if not line.startswith(listed)] == []
    assert [start for start in listed if not any(line.startswith(start) for _, line in left)] == []
    assert [start for start, path in RUN_BY_SCRIPT.items() if start not in (ROOT / path).read_text()] == []


def test_no_command_hides_in_a_block_of_another_kind():
    for page in manual.PAGES:
        for language, body in re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M):
            assert language in ("sh", "bash") or not re.search(r"^(sudo|\./|dcbctl |dcbxd )", body, re.M)


def test_the_prose_names_only_commands_and_options_that_exist():
    text = "".join((ROOT / page).read_text() for page in (*manual.PAGES, "CHANGELOG.md", "SECURITY.md"))
    quoted = set(re.findall(r"`(?:sudo )?dcbctl (?:--json )?([a-z]+)([^`]*)`", text))
    assert len(quoted) > 20
    usage = run(DCBCTL, "--help").stdout
    for name, rest in quoted:
        known = re.findall(r"--[a-z-]+", usage + run(DCBCTL, name, "--help").stdout)
        assert f"\n  {name} " in usage and set(re.findall(r"--[a-z-]+", rest)) <= set(known), name + rest


def test_the_trace_of_a_script_that_computes_its_priority_is_imported(folder):
    """A script that redirects its errors takes a trace on standard error with them."""
    (folder / "roce-qos.sh").write_text(
        "mlnx_qos -i rail0 --pfc 0,0,0,1,0,0,0,0\n"
        "{ mlnx_qos -i rail0 --pfc 0,0,0,0,0,$((3 - 2)),0,0; } >log 2>&1\n")
    shell = manual.Shell(folder)
    shell.provide("mlnx_qos", "")
    said = shell(manual.command("docs/migrating.md", "sudo sh -c"))
    assert 'port "rail0"' in said and "priorities = {5}" in said


def test_a_script_that_finds_its_ports_when_it_runs_is_imported_only_with_their_names(folder):
    plain, named = manual.block("docs/migrating.md", "dcbctl import")
    shell, script, pfc = manual.Shell(folder), folder / "roce-qos.sh", "--pfc 0,0,0,1,0,0,0,0"
    script.write_text(f"mlnx_qos -i eth7 {pfc}\n")
    assert 'port "eth7"' in shell(plain)
    script.write_text(f'for port in $(ls /sys/class/net); do mlnx_qos -i "$port" {pfc}; done\n')
    assert "--port" in shell(plain, status=1)
    assert 'port "rail0 rail1" { willing = false pfc { priorities = {3} } }' in shell(named)
