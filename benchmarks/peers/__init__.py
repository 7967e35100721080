"""Other engines running Shop's own steps, behind Shop's own endpoint.

Each module has `start(order)`. A peer is spared work that Shop does: it keeps no journal besides
its engine's own, and writes an order's status only once, at the end.
"""
