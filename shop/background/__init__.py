"""Work that runs beside requests: bells, the worker's and beat's life cycles, embedded mode."""
