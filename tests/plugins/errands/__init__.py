"""A plugin with two flows that have nothing to do with shops."""
