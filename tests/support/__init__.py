"""What tests share: a shop under a controlled clock and scheduler, and real servers to start."""
