import os

# As in the commands. OpenBLAS rounds by its number of threads, and answers are compared exactly.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
