"""What every context's admin pages are built from, and the pages of the `default` database."""
