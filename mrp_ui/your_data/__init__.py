"""The steps of the Your data page. Each shows its part of the visitor's draft, and edits it."""
