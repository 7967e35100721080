"""What a bookkeeper needs: the seller, invoices, and the books as a page and as a file."""
