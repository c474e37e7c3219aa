"""Whole RoCE hosts drawn from a seed: a design that works, and then some mistakes.

A plan only describes. It does not know whether its host works: a mistake may be harmless, or dcbxd
may mend it, and a design may not suit its address family. Only the traffic says.
"""
import dataclasses
import random

# A hash of the addresses sends these two over different members of a bond.
FAR = {4: ("10.99.0.1", "10.99.0.2"), 6: ("2001:db8:99::1", "2001:db8:99::2")}
# Prefixes that hold the far addresses, and one that does not.
FABRIC = {4: ("0.0.0.0/0", "10.0.0.0/8", "10.99.0.0/24"), 6: ("::/0", "2001:db8::/32", "2001:db8:99::/64")}
ELSEWHERE = {4: "10.98.0.0/24", 6: "2001:db8:98::/64"}
LENGTH = {4: 24, 6: 64}
ARP_SETTINGS = {"arp_ignore": (0, 1, 2), "arp_announce": (0, 1, 2), "arp_filter": (0, 1),
                "rp_filter": (0, 1, 2)}


def address(family, subnet, host):
    return f"10.{subnet}.0.{host}" if family == 4 else f"2001:db8:{subnet}::{host}"


@dataclasses.dataclass
class Leaf:
    """A switch port. Its LLDP tells the truth, though not always all of it."""
    speaks: str
    pfc: set
    roce_priority: int
    dscps: dict
    channel: int = None


@dataclasses.dataclass
class Port:
    """`pfc` and `dscps` are set by hand before dcbxd starts. Without entries a NIC trusts PCP."""
    name: str
    driver: str
    pfc: set
    dscps: dict
    leaf: Leaf
    cabled: bool = True

    @property
    def far(self):
        return f"sw_{self.name}"


@dataclasses.dataclass
class Path:
    """A rail's way to the fabric in one address family."""
    family: int
    subnet: int
    host: int
    prefix: str
    table: int = None
    selector: str = None
    rule_table: int = None
    preference: int = 100
    obstacle: str = None
    addressed: bool = True
    duplicate: bool = False

    @property
    def address(self):
        return address(self.family, self.subnet, self.host)

    @property
    def gateway(self):
        return address(self.family, self.subnet, 254)


@dataclasses.dataclass
class Rail:
    number: int
    ports: list
    bond: str
    vlan: int
    egress: dict
    tos: int
    paths: list
    policy: str
    vrf: bool = False
    mode: str = None
    has_rdma: bool = True
    vlan_up: bool = True

    @property
    def base(self):
        return f"bond{self.number}" if self.bond else self.ports[0].name

    @property
    def interface(self):
        return f"{self.base}.{self.vlan}" if self.vlan else self.base

    @property
    def device(self):
        return f"rxe{self.number}"

    @property
    def segment(self):
        return self.paths[0].subnet


class Plan:
    def __init__(self, seed):
        self.seed, self.chance = seed, random.Random(seed)
        self._design_marks()
        self._design_network()
        self.rails = [self._rail(number) for number in range(self.rail_count)]
        self.sysctls = self._sysctls()
        self.mistakes = []
        for _ in range(self.pick({0: 30, 1: 50, 2: 15, 3: 5})):
            self._make_mistake()

    def pick(self, weights):
        return self.chance.choices([*weights], [*weights.values()])[0]

    def odds(self, percent):
        return self.chance.randrange(100) < percent

    def _design_marks(self):
        self.trust = self.pick({"dscp": 7, "pcp": 3})
        self.driver = "mlx5" if self.trust == "pcp" else self.pick({"mlx5": 6, "bnxt": 1, "ice": 1})
        self.priority = self.pick({3: 6, 4: 2, 5: 2})
        self.dscp = self.pick({self.priority * 8 + 2: 6, self.priority * 8: 2, 10: 1})
        self.speaks = self.pick({"dscp": 8 * (self.trust == "dscp"), "udp": 3, "pfc": 2, "cee": 1,
                                 "lldp": 1, "nothing": 1})
        self.lossy = self.odds(4)
        self.managed = self.pick({0: 5, 100: 4, 50: 1})
        self.profile = self.pick({"roce": 3, "roce-training": 1, "roce  willing = false": 1,
                                  "roce  disruptive = hold": 1, None: 1})

    def _design_network(self):
        self.rail_count = self.pick({1: 3, 2: 6, 3: 1})
        self.families = self.pick({(4,): 12, (6,): 5, (4, 6): 2})
        self.shared = self.rail_count > 1 and self.odds(45)
        self.bond = self.pick({None: 12, "active-backup": 2, "802.3ad": 3}) if self.rail_count < 3 else None
        # ice's priority on a VLAN is the work of its own RDMA driver, which soft RoCE does not show.
        self.tagged = self.trust == "pcp" or (self.driver != "ice" and self.odds(25))
        self.routing = self.pick({"metrics": 3, "multipath": 1, "from": 5, "oif": 1, "vrf": 2})
        self.breadth = self.chance.randrange(3)
        self.management = self.odds(50)
        self.states_reach = self.odds(35)
        self.states_ports = self.odds(30)
        self.daemon_first = self.odds(30)

    def _port(self, name, by_hand, bond):
        dscps = {self.dscp: self.priority} if self.trust == "dscp" else {}
        pfc = set() if self.lossy else {self.priority}
        leaf = Leaf(self.speaks, set(pfc), self.priority, dict(dscps), 0 if bond == "802.3ad" else None)
        return Port(name, self.driver, *((pfc, dscps) if by_hand else (set(), {})), leaf)

    def _path(self, family, number):
        subnet, host = (1, 1 + number) if self.shared else (1 + number, 1)
        path = Path(family, subnet, host, FABRIC[family][self.breadth])
        if self.routing in ("from", "oif", "vrf"):
            path.table = path.rule_table = 101 + number
            path.selector = None if self.routing == "vrf" else self.routing
        return path

    def _policy(self, managed):
        if self.lossy:
            return f"observe = {str(not managed).lower()}  profile = roce-lossy"
        if not managed:
            return "observe = true" + "  profile = roce" * (self.profile == "roce-training")
        if not self.profile:
            return ""
        if self.speaks == "dscp" and "willing" not in self.profile:
            return f"profile = {self.profile}"
        return (f"profile = {self.profile}  roce {{ trust = {self.trust}  priority = {self.priority}"
                f"  dscp = {self.dscp} }}")

    def _rail(self, number):
        managed = self.odds(self.managed)
        by_hand = not (managed and self.profile) or self.odds(40)
        bond = self.bond if number == 0 or self.odds(30) else None
        names = [f"rail{number}{member}" for member in ("ab" if bond else [""])]
        egress = {}
        if by_hand and self.tagged:
            keys = (0, 2, *self.chance.sample((0, 2, 4, 6), 3)) if self.odds(50) else range(8)
            egress = dict.fromkeys(keys, self.priority)
        return Rail(number, [self._port(name, by_hand, bond) for name in names], bond,
                    100 if self.tagged else None, egress, self.dscp * 4 + 2 if by_hand else 0,
                    [self._path(family, number) for family in self.families], self._policy(managed),
                    vrf=self.routing == "vrf")

    def _sysctls(self):
        if not self.shared:
            return {("all", name): self.chance.choice(values) for name, values in ARP_SETTINGS.items()}
        cure = self.chance.choice([{"arp_ignore": 1, "arp_announce": 2}, {"arp_ignore": 2, "arp_announce": 2},
                                   {"arp_filter": 1, "arp_announce": 2}, {"arp_ignore": 1}])
        cure["rp_filter"] = self.pick({0: 2, 2: 2, 1: 1})
        places = ["all"] if self.odds(60) else [rail.interface for rail in self.rails]
        return {(place, name): value for place in places for name, value in cure.items()}

    def _make_mistake(self):
        """In one rail, or in all alike, as when a script is wrong."""
        rails = self.rails if self.odds(25) else [self.chance.choice(self.rails)]
        mistake = self.pick({mistake: weight for mistake, (weight, fits) in MISTAKES.items()
                             if all(fits(self, rail) for rail in rails)})
        state = self.chance.getstate()
        for rail in rails:
            self.chance.setstate(state)
            mistake(self, rail)
        self.mistakes.append(f"{mistake.__name__} in {[rail.number for rail in rails]}")

    def some_port(self, rail):
        return self.chance.choice(rail.ports)

    def some_path(self, rail):
        return self.chance.choice(rail.paths)

    def other_priority(self):
        return self.chance.choice([p for p in range(1, 6) if p != self.priority])

    @property
    def ports(self):
        return [port for rail in self.rails for port in rail.ports]

    def needs_reach(self):
        """Unless its siblings show it, a host cannot know that its jobs leave the subnet, or where to."""
        paths = [path for rail in self.rails for path in rail.paths]
        fabric = [path for path in paths if path.prefix in FABRIC[path.family] and not path.obstacle and
                  path.rule_table == path.table and path.addressed and not path.duplicate]
        if len(fabric) == len(paths):
            return False
        return (not fabric or len(self.families) > 1 or
                any(path.obstacle or path.prefix == ELSEWHERE[path.family] for path in paths))

    def policy(self):
        facts = [f"ports = {len(self.ports)}"] * self.states_ports
        if self.states_reach or self.needs_reach():
            facts.append("reach = {%s}" % ", ".join(f'"{FAR[family][0]}"' for family in self.families))
        sections = [(rail.base, rail.policy) for rail in self.rails]
        sections += [("rail*", "expect { %s }" % "  ".join(facts))] * bool(facts)
        return "".join('port "%s" { %s }\n' % section for section in sections)


# Each mistake, with its weight and the rails that it fits.
MISTAKES = {}


def mistake(weight, fits=lambda plan, rail: True):
    def register(make):
        MISTAKES[make] = weight, fits
        return make
    return register


def is_mlx5(plan, rail):
    return plan.driver == "mlx5"


def hears_pfc(plan, rail):
    """A host cannot know what a switch without DCBX runs."""
    return plan.speaks not in ("lldp", "nothing")


@mistake(3)
def nic_pfc(plan, rail):
    other = plan.other_priority()
    plan.some_port(rail).pfc = plan.chance.choice([set(), {other}, {plan.priority, other}])


@mistake(4, hears_pfc)
def switch_pfc(plan, rail):
    other = plan.other_priority()
    plan.some_port(rail).leaf.pfc = plan.chance.choice([set(), {other}, {plan.priority, other}])


@mistake(3, lambda plan, rail: plan.speaks == "dscp")
def switch_dscp_map(plan, rail):
    leaf, other = plan.some_port(rail).leaf, plan.other_priority()
    leaf.dscps[plan.chance.choice([plan.dscp, plan.dscp, 18])] = other
    if plan.odds(30):
        leaf.pfc.add(other)


@mistake(2, hears_pfc)
def switch_has_moved_roce(plan, rail):
    leaf, other = plan.some_port(rail).leaf, plan.other_priority()
    leaf.pfc, leaf.roce_priority = {other}, other
    leaf.dscps = {other * 8 + 2: other} if leaf.dscps else {}


@mistake(3, lambda plan, rail: plan.trust == "dscp")
def nic_dscp_map(plan, rail):
    port, other = plan.some_port(rail), plan.other_priority()
    port.dscps = plan.chance.choice([{plan.dscp: other}, {46: 5}, {plan.dscp: plan.priority, 0: other}])


@mistake(3, is_mlx5)
def trust(plan, rail):
    plan.some_port(rail).dscps = {} if plan.trust == "dscp" else {plan.chance.choice([plan.dscp, 46]): 3}


@mistake(5)
def tos(plan, rail):
    rail.tos = plan.chance.choice([0, 0, plan.dscp, plan.dscp * 4, plan.priority * 32 + 16,
                                   plan.other_priority() * 32 + 10])


@mistake(2)
def roce_v1(plan, rail):
    rail.mode = "IB/RoCE v1"


@mistake(1, lambda plan, rail: "profile" in rail.policy)
def no_rdma_device(plan, rail):
    rail.has_rdma = False


@mistake(8, lambda plan, rail: rail.vlan)
def egress_map(plan, rail):
    rail.egress = plan.chance.choice([{}, {plan.priority: plan.priority}, {0: plan.priority},
                                      {2: plan.priority}, dict.fromkeys(range(8), plan.other_priority())])


@mistake(1, lambda plan, rail: rail.vlan)
def vlan_down(plan, rail):
    rail.vlan_up = False


@mistake(3, lambda plan, rail: plan.trust == "pcp" and not plan.shared)
def no_vlan(plan, rail):
    rail.vlan = None


@mistake(1)
def cable_out(plan, rail):
    plan.some_port(rail).cabled = False


@mistake(25, lambda plan, rail: rail.bond == "802.3ad")
def port_channel(plan, rail):
    """One member is outside it, there is none, or each member has its own."""
    for port, channel in zip(rail.ports, plan.chance.choice([(0, None), (None, 0), (None, None), (0, 1)])):
        port.leaf.channel = channel


@mistake(2)
def no_address(plan, rail):
    plan.some_path(rail).addressed = False


@mistake(2, lambda plan, rail: 6 in plan.families)
def duplicate_address(plan, rail):
    rail.paths[-1].duplicate = True


@mistake(6)
def route(plan, rail):
    path = plan.some_path(rail)
    path.prefix = plan.chance.choice([None, None, ELSEWHERE[path.family]])


@mistake(2)
def obstacle(plan, rail):
    plan.some_path(rail).obstacle = plan.chance.choice(["blackhole", "unreachable", "prohibit"])


@mistake(8, lambda plan, rail: plan.routing in ("from", "oif"))
def rule(plan, rail):
    """It is missing, leads to another table, or comes after the main table."""
    path, kind = plan.some_path(rail), plan.chance.randrange(3)
    if kind == 2:
        path.preference = 40000
    else:
        path.rule_table = kind and 101 + (rail.number + 1) % max(2, plan.rail_count)


@mistake(14, lambda plan, rail: plan.shared)
def arp_settings(plan, rail):
    place = plan.chance.choice(["all", rail.interface])
    plan.sysctls = {key: value for key, value in plan.sysctls.items() if key[0] not in ("all", place)}
    for name in plan.chance.sample([*ARP_SETTINGS], plan.chance.randrange(3)):
        plan.sysctls[place, name] = plan.chance.choice(ARP_SETTINGS[name][1:])


@mistake(1, lambda plan, rail: 4 in plan.families and not plan.shared)
def arp_unanswered(plan, rail):
    plan.sysctls["all", "arp_ignore"] = 8
