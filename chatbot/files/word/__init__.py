"""Read a Word file (DOCX) as it looks with its changes accepted."""
