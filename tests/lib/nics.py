"""The VM's virtual NICs, read from outside: by iproute2's dcb, and by their own counters."""
import json
import pathlib
import shutil

from harness import run, until

FLAP_MS = 300
# Only writes need the rig's wrapper, which costs a shell for each call.
DCB = shutil.which("dcb", path="/usr/sbin:/usr/bin:/sbin")


def app_entries(shown):
    names = {"ethtype_prio": "ethertype", "stream_port_prio": "tcp", "dgram_port_prio": "udp",
             "port_prio": "port", "dscp_prio": "dscp"}
    # iproute2 6.15 adds a blank as a third member of each entry.
    return sorted((names[kind], *entry[:2]) for kind, listed in shown.items() for entry in listed)


class Nic:
    """A port of simnic. `model` is the model's name, and then any options."""
    module = "simnic"

    def __init__(self, name, far, model):
        self.name, self.far, self.model = name, far, model

    def load(self):
        run(self.module, "add", self.name, self.far, *self.model.split())
        self.set(flap_ms=FLAP_MS)
        return self

    def unload(self):
        run(self.module, "del", self.name)

    def path(self, name):
        return pathlib.Path("/sys/class/net", self.name, name)

    def number(self, name):
        return int(self.path(name).read_text())

    def set(self, **knobs):
        for knob, value in knobs.items():
            self.path(f"sim/{knob}").write_text(str(value))

    def writes(self):
        return self.number("sim/writes")

    def flaps(self):
        return self.number("sim/flaps")

    def carrier(self):
        try:
            return self.number("carrier")
        except OSError:
            return 0

    def replug(self):
        self.set(cable=0)
        # The kernel may merge two changes of carrier within a second, and then tells nobody.
        until(lambda: self.path("operstate").read_text() != "up\n")
        self.set(cable=1)
        until(lambda: self.path("operstate").read_text() == "up\n")

    def dcb(self, what):
        return json.loads(run(DCB, "-j", "-N", what, "show", "dev", self.name).stdout)

    def pfc(self):
        return [p for p, on in enumerate(self.dcb("pfc")["prio_pfc"]) if on]

    def shares(self):
        return self.dcb("ets")["tc_bw"]

    def classes(self):
        return self.dcb("ets")["prio_tc"]

    def apps(self):
        return app_entries(self.dcb("app"))


class RealNic(Nic):
    """A port of realnic. PFC, classes and shares are the hardware's, never the driver's readback."""
    module = "realnic"

    @property
    def driver(self):
        return self.model.split()[0]

    @property
    def small(self):
        return "small" in self.model.split()

    def hw(self):
        rows = (line.split() for line in self.path("sim/hw").read_text().splitlines())
        return {name: int(values[0]) if len(values) == 1 else [*map(int, values)] for name, *values in rows}

    def pfc(self):
        mask = self.hw()["pfc"]
        return [p for p in range(8) if mask >> p & 1]

    def shares(self):
        return self.hw()["share"]

    def classes(self):
        return self.hw()["prio_tc"]

    def priority_of(self, dscp):
        """None while the hardware does not trust DSCP."""
        hw = self.hw()
        return hw["dscp"][dscp] if hw["trust_dscp"] else None
