"""`metasense tag`: whole corpora, in order, in flat memory, and resumable."""
