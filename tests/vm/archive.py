"""The portable archive as a service, installed by the manual's lines. run-layer portable builds it."""
import pwd

import frames as f
import manual
import systemd
from harness import BUILD, until


def test_the_manuals_lines_give_a_service_that_observes(nic, switch_on, cleanup):
    card = nic("mlx5")
    switch_on("sw0", interval=1).offer(*f.roce_offer())
    beside = systemd.start(cleanup)
    beside("sh", "-ec", "\n".join([f"cd {BUILD}/portable", 'sudo() { "$@"; }',
                                   *manual.block("docs/set-up.md", "sudo mkdir /opt")]))
    until(lambda: "leaf1" in beside("/opt/dcbxd/dcbctl", "show").stdout)
    pid = int(beside("systemctl", "show", "--property", "MainPID", "--value", "dcbxd").stdout)
    assert int(beside("stat", "-c", "%u", f"/proc/{pid}/task").stdout) == pwd.getpwnam("dcbxd").pw_uid
    assert beside("systemctl", "is-enabled", "dcbxd").stdout == "enabled\n" and card.writes() == 0
