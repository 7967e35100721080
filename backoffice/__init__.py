"""What staff use: the console, imports and exports, roles, and the demo."""
