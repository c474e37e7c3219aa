"""LLDP frames and capture files, built from the standard's layouts and sharing no code with src/."""
import struct

NEAREST_BRIDGE = "01:80:c2:00:00:0e"
SWITCH = "00:00:5e:00:53:01"
HOST = "00:00:5e:00:53:02"
OTHER = "00:00:5e:00:53:03"

STRICT, CBS, ETS = 0, 1, 2
ETHERTYPE, TCP, UDP, PORT, DSCP = 1, 2, 3, 4, 5
DOT1, DOT3, INTEL = b"\x00\x80\xc2", b"\x00\x12\x0f", b"\x00\x1b\x21"

# Tables are (class of each priority, share of each class, algorithm of each class).
TABLE_10_80_10 = ([0, 0, 0, 1, 0, 0, 2, 0], [10, 80, 10], [ETS, ETS, ETS])
TABLE_40_60 = ([0, 0, 0, 1, 0, 0, 2, 0], [40, 60], [ETS, ETS])
TABLE_NVIDIA = ([0, 0, 0, 3, 0, 0, 6, 0], [50, 0, 0, 50], [ETS, STRICT, STRICT, ETS])
TABLE_TOTAL_90 = ([0, 0, 0, 1, 0, 0, 0, 0], [10, 80], [ETS, ETS])


def octets(mac):
    return bytes.fromhex(mac.replace(":", ""))


def mask(priorities):
    return sum(1 << p for p in priorities)


def eight(values):
    return list(values) + [0] * (8 - len(values))


def nibbles(classes):
    return bytes(classes[i] << 4 | classes[i + 1] for i in range(0, 8, 2))


def tlv(kind, value):
    return struct.pack("!H", kind << 9 | len(value)) + value


def org(oui, subtype, value):
    return tlv(127, oui + bytes([subtype]) + value)


def name(text):
    return tlv(5, text if isinstance(text, bytes) else text.encode())


def management(ipv4):
    return tlv(8, bytes([5, 1, *map(int, ipv4.split(".")), 2, 0, 0, 0, 1, 0]))


def vlan_name(vid, text):
    return org(DOT1, 3, struct.pack("!HB", vid, len(text)) + text.encode())


def frame_size(size):
    return org(DOT3, 4, struct.pack("!H", size))


def pfc(*priorities, willing=False, first_octet=8):
    return org(DOT1, 11, bytes([willing << 7 | first_octet, mask(priorities)]))


def ets_tables(table):
    return nibbles(table[0]) + bytes(eight(table[1])) + bytes(eight(table[2]))


def ets_config(table, first_octet=0):
    return org(DOT1, 9, bytes([first_octet]) + ets_tables(table))


def ets_reco(table, first_octet=0):
    return org(DOT1, 10, bytes([first_octet]) + ets_tables(table))


def app(*entries):
    """Entries are (selector, protocol, priority)."""
    body = b"".join(struct.pack("!BH", p << 5 | s, protocol) for s, protocol, p in entries)
    return org(DOT1, 12, b"\0" + body)


ENABLE, WILLING, ERROR = 0x80, 0x40, 0x20


def cee_feature(kind, body, flags=ENABLE):
    return tlv(kind, bytes([0, 0, flags, 0]) + body)


def cee_groups(groups, percents, flags=ENABLE):
    return cee_feature(2, nibbles(groups) + bytes(eight(percents)) + b"\x08", flags)


def cee_pfc(*priorities, flags=ENABLE):
    return cee_feature(3, bytes([mask(priorities), 8]), flags)


def cee_app(*entries, flags=ENABLE):
    """Entries are (0 for an EtherType or 1 for a port, protocol, priority)."""
    return cee_feature(4, b"".join(struct.pack("!HBHB", protocol, s, 0x1B21, 1 << p)
                                   for s, protocol, p in entries), flags)


def cee(*features, seq=1, ack=0):
    return org(INTEL, 2, tlv(1, struct.pack("!HII", 0, seq, ack)) + b"".join(features))


def pause(source, quanta):
    """PFC for a dictionary of quanta by priority, and link-wide PAUSE for a number."""
    head = octets("01:80:c2:00:00:01") + octets(source) + b"\x88\x08"
    if isinstance(quanta, int):
        return (head + struct.pack("!HH", 1, quanta)).ljust(60, b"\0")
    times = [quanta.get(p, 7) for p in range(8)]
    return (head + struct.pack("!HH8H", 0x0101, mask(quanta), *times)).ljust(60, b"\0")


def roce(dscp, ecn=2, pcp=None, cnp=False, v6=False, port=4791):
    """A RoCEv2 packet from the host: an RC send, or a congestion notification."""
    udp = struct.pack("!4H", 49152, port, 24, 0) + bytes([0x81 if cnp else 4]) + bytes(15)
    tos = dscp << 2 | ecn
    if v6:
        ip = b"\x86\xdd" + struct.pack("!IHBB", 6 << 28 | tos << 20, len(udp), 17, 64) + bytes(range(32))
    else:
        ip = b"\x08\x00" + struct.pack("!BBHIBBH", 0x45, tos, 20 + len(udp), 0x4000, 64, 17,
                                       0) + bytes(range(8))
    tag = b"" if pcp is None else struct.pack("!HH", 0x8100, pcp << 13 | 7)
    return octets(SWITCH) + octets(HOST) + tag + ip + udp


def roce_offer(priority=3, table=TABLE_10_80_10):
    return [pfc(priority), ets_config(table), ets_reco(table),
            app((UDP, 4791, priority), (DSCP, priority * 8 + 2, priority))]


def lldp(*tlvs, source=SWITCH, port="swp1", ttl=120, end=True, tag=None, to=NEAREST_BRIDGE):
    header = octets(to) + octets(source)
    if tag is not None:
        header += struct.pack("!HH", 0x8100, tag)
    body = tlv(1, b"\x04" + octets(source)) + tlv(2, b"\x05" + port.encode())
    body += tlv(3, struct.pack("!H", ttl)) + b"".join(tlvs)
    frame = header + b"\x88\xcc" + body
    return (frame + b"\0\0").ljust(60, b"\0") if end else frame


def pcap(timed_frames, link_type=1, snap=65535, nanoseconds=False, start=1700000000):
    """`timed_frames` are (seconds, frame)."""
    magic, scale = (0xA1B23C4D, 10**9) if nanoseconds else (0xA1B2C3D4, 10**6)
    parts = [struct.pack("<IHHiIII", magic, 2, 4, 0, 0, snap, link_type)]
    for seconds, frame in timed_frames:
        whole, part = divmod(round(seconds * scale), scale)
        kept = frame[:snap]
        parts.append(struct.pack("<IIII", start + whole, part, len(kept), len(frame)) + kept)
    return b"".join(parts)


def split_tlvs(data):
    while len(data) >= 2:
        header, = struct.unpack_from("!H", data)
        if header >> 9 == 0:
            return
        yield header >> 9, data[2:2 + (header & 511)]
        data = data[2 + (header & 511):]


class Frame:
    """A received frame, taken apart just far enough to assert on."""

    def __init__(self, data, time):
        self.data, self.time = data, time
        self.source = data[6:12].hex(":")
        self.tlvs = {value[:4] if kind == 127 else kind: value[4:] if kind == 127 else value
                     for kind, value in split_tlvs(data[14:])}
        self.ttl = int.from_bytes(self.tlvs[3], "big")

    @property
    def pfc(self):
        value = self.tlvs.get(DOT1 + b"\x0b")
        return None if value is None else [p for p in range(8) if value[1] >> p & 1]

    @property
    def shares(self):
        value = self.tlvs.get(DOT1 + b"\x09")
        return None if value is None else list(value[5:13])

    @property
    def cee_numbers(self):
        """(SeqNo, AckNo), or None if the frame is not CEE."""
        value = self.tlvs.get(INTEL + b"\x02")
        return value and struct.unpack("!II", dict(split_tlvs(value))[1][2:])
