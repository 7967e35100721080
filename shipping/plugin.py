"""The carriers that come with Shop."""

from shipping.carriers import OwnStaff
from shipping.easypost.carrier import EasyPostCarrier
from shipping.sandbox.carrier import SandboxCarrier

CARRIERS = {"manual": OwnStaff, "sandbox": SandboxCarrier, "easypost": EasyPostCarrier}
