"""Work that runs beside requests: triggers, the worker's and beat's life cycles, embedded mode."""
