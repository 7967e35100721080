"""Starting and deciding returns. `orders.returning` is the flow that carries them out.

amounts  what a return is worth, and whose tax it bears    limits    what is left to return
making   by staff, or as a buyer's request                 deciding  approve and reject
"""
