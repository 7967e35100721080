"""The carriers that come with Shop."""

from shipping.carriers import OwnStaff, SandboxCarrier

CARRIERS = {"manual": OwnStaff, "sandbox": SandboxCarrier}
