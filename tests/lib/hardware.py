"""Holds what dcbctl says of a port against what realnic's hardware was told."""


def default_priority(card, dscp):
    """Where the driver puts a DSCP that has no entry."""
    if card.driver == "bnxt":
        return 0
    if card.driver == "ice" and card.small:
        # ice_dcbnl_setapp steps by the class count, so its runs of eight overlap and stop at 19.
        return min(dscp % 32 // 4, 3) if dscp % 32 < 20 else 0
    return dscp // 8


def dscp_entries(listed):
    return {e["protocol"]: e["priority"] for e in listed or [] if e["selector"] == "dscp"}


def schedule(classes, shares, strict):
    """Each used class as {its priorities: its share, or "strict"}, whatever its number."""
    return {frozenset(p for p in range(8) if classes[p] == tc): "strict" if strict[tc] else shares[tc]
            for tc in set(classes)}


def schedule_of_table(table):
    return schedule(table["prio_tc"], table["tc_bw"], [tsa == "strict" for tsa in table["tc_tsa"]])


def schedule_of_hardware(card, hw):
    strict = hw["strict"]
    if card.driver == "mlx5":
        # The lowest group is the shared one, also when a single class has all of it.
        strict = [alone and group > 0 for alone, group in zip(strict, hw["group"])]
    return schedule(hw["prio_tc"], hw["share"], strict)


def serves(actual, wanted):
    """A driver may need a class split, but the parts must add up to it and hold nothing else."""
    for priorities, share in wanted.items():
        parts = {part: value for part, value in actual.items() if part & priorities}
        if frozenset().union(*parts) != priorities:
            return False
        if "strict" in (share, *parts.values()):
            if set(parts.values()) != {share}:
                return False
        elif sum(parts.values()) != share:
            return False
    return True


def pfc_faults(card, hw, port):
    lossless = [p for p in range(8) if hw["pfc"] >> p & 1]
    for view in ("nic", "operational"):
        if port["pfc"][view] and port["pfc"][view]["priorities"] != lossless:
            yield f"PFC is on {lossless}, and pfc.{view} says {port['pfc'][view]['priorities']}"
    for priority in lossless:
        queue, buffer = hw["prio_tc"][priority], hw["prio_buffer"][priority]
        if card.driver == "bnxt" and not hw["lossless"][queue]:
            yield f"priority {priority} is on the lossy queue {queue}"
        if card.driver == "mlx5" and not (hw["lossless"][buffer] and hw["buffer"][buffer]):
            yield f"priority {priority} is on buffer {buffer}, which is lossy or empty"


def ets_faults(card, hw, port):
    actual, ets = schedule_of_hardware(card, hw), port["ets"]
    # mlx5 starts with an algorithm of its own, which has no shares to compare.
    if not ets["operational"] or "vendor" in ets["operational"]["tc_tsa"]:
        return
    if actual != schedule_of_table(ets["nic"]):
        yield f"the classes are {actual}, and ets.nic says {ets['nic']}"
    if not serves(actual, schedule_of_table(ets["operational"])):
        yield f"the classes are {actual}, and ets.operational says {ets['operational']}"


def dscp_faults(card, hw, port):
    app = port["app"]
    listed, unsupported = dscp_entries(app["nic"]), dscp_entries(app["unsupported"])
    wanted = {d: p for d, p in dscp_entries(app["operational"]).items() if d not in unsupported}
    for dscp, priority in unsupported.items():
        if not (card.driver == "ice" and card.small and priority >= 4):
            yield f"DSCP {dscp} -> {priority} is called unsupported"
    # bnxt has no such switch: its table is always in use.
    if card.driver != "bnxt":
        trusts = bool(hw["trust_dscp"])
        if trusts != bool(listed) or (wanted and not trusts):
            yield f"DSCP trust is {trusts}, with {listed} listed and {wanted} in force"
        if port.get("roce") and port["roce"]["managed"] and (port["roce"]["trust"] == "dscp") != trusts:
            yield f"DSCP trust is {trusts}, and roce.trust says {port['roce']['trust']}"
        if not trusts:
            return
    for view, table in (("nic", listed), ("operational", wanted)):
        for dscp, actual in enumerate(hw["dscp"]):
            if actual != (said := table.get(dscp, default_priority(card, dscp))):
                yield f"DSCP {dscp} is on {actual}, and by app.{view} on {said}"


def disagreements(card, port):
    """Every way in which the hardware does not run what `port`, from `show`, says."""
    hw = card.hw()
    return [fault for find in (pfc_faults, ets_faults, dscp_faults) for fault in find(card, hw, port)]
