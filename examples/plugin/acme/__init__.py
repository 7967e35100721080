"""An example plugin: a fraud check, a gateway that sells on account, and a new look."""
