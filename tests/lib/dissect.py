"""tshark's reading of a capture: the outside judge of what is on the wire."""
import json

from harness import run

TSA_NAMES = {0: "strict", 1: "cbs", 2: "ets", 255: "vendor"}
SELECTOR_NAMES = {1: "ethertype", 2: "tcp", 3: "udp", 4: "port", 5: "dscp"}
# From version 4.2 on, tshark prints a flag as a word.
FLAGS = {"False": "0", "True": "1"}


def fields(path, *names, only="lldp"):
    """For each frame, a dictionary of the lists of values of these fields."""
    options = [word for name in names for word in ("-e", name)]
    out = run("tshark", "-r", path, "-Y", only, "-T", "json", *options).stdout
    return [{name: [FLAGS.get(value, value) for value in packet["_source"]["layers"].get(name, [])]
             for name in names} for packet in json.loads(out)]


def last_frames(path):
    """By sender, what its last frame says, in the words of our JSON."""
    columns = {"prio_tc": "lldp.dcbx.feature.pg.pgid_prio%d", "tc_bw": "lldp.dcbx.feature.pg.per%d",
               "tc_tsa": "lldp.dcbx.ieee.ets.tsa%d", "pfc": "lldp.dcbx.feature.pfc.prio%d"}
    names = ["eth.src", "lldp.time_to_live", "lldp.tlv.system.name", "lldp.ieee.802_1.subtype",
             "lldp.dcbx.type", "lldp.dcbx.ieee.app.prio", "lldp.dcbx.iee.app.sf",
             "lldp.dcbx.feature.app.proto",
             *(column % i for column in columns.values() for i in range(8))]
    return {row["eth.src"][0]: _in_our_words(row, columns) for row in fields(path, *names)}


def _in_our_words(row, columns):
    def column(key, instance):
        return [int(row[columns[key] % i][instance], 0) for i in range(8)]

    subtypes = [int(s, 0) for s in row["lldp.ieee.802_1.subtype"]]
    cee_types = [int(t, 0) for t in row["lldp.dcbx.type"]]
    said = {"ttl": int(row["lldp.time_to_live"][0]), "ets": None, "ets_recommendation": None,
            "system_name": (row["lldp.tlv.system.name"] or [None])[0], "pfc": None}
    for instance, subtype in enumerate(s for s in subtypes if s in (9, 10)):
        said["ets" if subtype == 9 else "ets_recommendation"] = {
            "prio_tc": column("prio_tc", instance), "tc_bw": column("tc_bw", instance),
            "tc_tsa": [TSA_NAMES.get(t, "reserved") for t in column("tc_tsa", instance)]}
    if 11 in subtypes:
        said["pfc"] = [p for p, on in enumerate(column("pfc", -1)) if on]
    said["cee_pfc"] = [p for p, on in enumerate(column("pfc", 0)) if on] if 3 in cee_types else None
    said["cee_groups"] = {"pgid": column("prio_tc", 0), "percent": column("tc_bw", 0)} \
        if 2 in cee_types else None
    said["app"] = sorted(
        ("default" if (int(s, 0), int(protocol, 0)) == (1, 0) else
         SELECTOR_NAMES.get(int(s, 0), "reserved"), int(protocol, 0), int(p, 0))
        for s, protocol, p in zip(row["lldp.dcbx.iee.app.sf"], row["lldp.dcbx.feature.app.proto"],
                                  row["lldp.dcbx.ieee.app.prio"]))
    return said
