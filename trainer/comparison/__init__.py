"""What `metasense compare` writes."""
