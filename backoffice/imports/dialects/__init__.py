"""The layouts that an import recognises: each a table of headings, and rules for its rows."""
