"""Files, archives, tables and downloads."""
