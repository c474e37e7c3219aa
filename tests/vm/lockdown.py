"""A kernel that is locked down, as under Secure Boot. That lasts, so these tests have a boot of their own."""
import re

import pytest

import frames as f
from harness import becomes, run, sh, stays
from host import give_address

POLICY = 'port "nic*" { profile = roce  ignore = {ecn-unverified} }  port "nic0" { roce { cnp-dscp = 46 } }'


def refusals():
    return len(re.findall("Lockdown: dcbxd", run("dmesg").stdout))


@pytest.mark.parametrize("securityfs", [True, False])
def test_what_is_out_of_reach_is_named_and_never_tried(realnic, rdma, switch_on, daemon, securityfs):
    devices = []
    for rail, (model, driver) in enumerate((("mlx5", "mlx5"), ("bnxt", "bnxt"))):
        realnic(model, f"nic{rail}", f"sw{rail}")
        devices.append(rdma(driver, f"nic{rail}", f"roce{rail}"))
        give_address(f"nic{rail}", rail)
        switch_on(f"sw{rail}", interval=2).offer(*f.roce_offer())
    sh("mountpoint -q /sys/kernel/security || mount -t securityfs none /sys/kernel/security\n"
       "grep -qF '[integrity]' /sys/kernel/security/lockdown ||"
       " echo integrity >/sys/kernel/security/lockdown" + ("" if securityfs else "; umount -a -t securityfs"))
    host = daemon(POLICY)
    host.ctl("wait")
    becomes(lambda: [[x["id"] for x in port["findings"] if not x["accepted"]]
                     for port in host.ports().values()],
            [["kernel-lockdown"]] * 2)
    nvidia, broadcom = (port["findings"][0]["evidence"] for port in host.ports().values())
    assert nvidia.endswith("can be neither set nor read: cnp-dscp, cnp-priority.")
    assert broadcom.endswith("are not in force: cnp-dscp, cnp-priority, roce-dscp.")
    assert "the kernel is locked down" in host.ctl("show", "nic0").stdout
    assert refusals() == (0 if securityfs else 2)
    stays(lambda: ([device.writes() for device in devices], refusals()), ([0, 0], refusals()), 65)
    assert [port["nic"]["failures"] for port in host.ports().values()] == [0, 0]
