"""In this folder every NIC is a real driver's DCB code, and is judged by its hardware."""
import pytest

from hardware import disagreements
from harness import becomes


@pytest.fixture
def nic(realnic):
    return realnic


class Static:
    """A NIC under a policy that takes no offer."""

    def __init__(self, card, daemon, policy):
        self.card = card
        self.host = daemon(self.section(policy))
        self.settle()

    @staticmethod
    def section(policy):
        return 'port "nic0" { willing = false  %s }' % policy

    def change(self, policy):
        self.host.reload(self.section(policy))

    def settle(self):
        def look():
            port = self.host.port()
            return port["state"], self.card.carrier(), disagreements(self.card, port)
        becomes(look, ("local", 1, []))


@pytest.fixture
def static(nic, switch_on, daemon):
    def make(model, policy):
        card = nic(model)
        # A neighbour without DCBX, so that a larger MTU need not wait for one.
        switch_on("sw0").offer()
        return Static(card, daemon, policy)
    return make
