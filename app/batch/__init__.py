"""`tag`, `find` and `count`: whole corpora, in order and in flat memory."""
