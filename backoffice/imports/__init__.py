"""Products and stock, from and to spreadsheets."""
