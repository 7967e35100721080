"""One buyer's data. The flow itself is `orders/erasing.py`.

finding    which orders and customer ids are theirs, and what they gave
obstacles  what must be finished before they can be forgotten
starting   the request
"""
