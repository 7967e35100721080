"""What `shop demo` sets up."""
