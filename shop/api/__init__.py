"""What the contexts' REST views share."""
