"""What each measure is to reach. A goal is dcbxd's figure as a share of the one beside it."""

GOALS = {
    "changed offer to echo": 1 / 500,
    "link-up to first frame": 1 / 100,
    "start to first frame": 1 / 3,
    "start to agreement": 1 / 100,
    "CPU per unchanged frame, 1 port": 1,
    "CPU per unchanged frame, 64 ports": 1 / 3,
    "CPU per unchanged frame, 512 ports": 1,
    "growth of the CPU per unchanged frame": 1,
    "private memory, 8 ports": 0.6,
    "private memory, 64 ports": 0.6,
    "private memory, 512 ports": 1,
    "show, 64 ports": 1 / 2,
    "start on 512 ports": 1 / 20,
    "stop on 512 ports": 1,
    "compare of 10,000 hosts with 8 ports": 1,
    "CPU for a move": 1.2,
    "CPU for an idle minute": 1.2,
    "CPU for eight functions that go to a pod and return": 1,
}
COMPARE_MIB = 95

# These two have no goal. They must only stay at what has been measured.
REPLAY_SHARE = 0.24
IDLE_WAKE_UPS = 1 / 3


def against_goal(figure, goal):
    return f"goal {goal:.3g}: {'met' if figure <= goal else 'MISSED'}"


def against_earlier(figure, earlier):
    return f"earlier {earlier:.2g}: {'holds' if round(figure, 2) <= round(earlier, 2) else 'WORSE'}"
