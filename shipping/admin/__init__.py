from shipping.admin.shipments import ShipmentAdmin

__all__ = ["ShipmentAdmin"]
