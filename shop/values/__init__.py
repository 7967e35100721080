"""Values that every context uses: money, addresses, ids, SKUs and times."""
