"""The real engine, contracts and event delivery, under a clock and scheduler that a seed controls.

scheduler   runs jobs one at a time, and lets any of them stop halfway while the others go on
boundaries  the points at which a job can meet a fault
faults      which faults a seed brings, and when
people      buyers, the warehouse and operators
oracle      the verdict, from the provider's ledger and from what those people did
run         one seed, from an empty shop to its verdict
matrix      the same, with a single crash at a chosen point
controls    ways to remove one guard
"""
