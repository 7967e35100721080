"""Starting and deciding returns. `orders.returning` is the flow that carries them out.

making  by staff, or as a buyer's request    limits  what is left    deciding  approve and reject
"""
