"""Invoices and credit notes: what each lists, and how it gets its number."""
