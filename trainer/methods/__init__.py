"""Ways to merge sources. A recipe's `method.name` names a module here.

Each module has `merge(task: Task) -> Merger` (see `trainer/task.py`), and sets `PROJECTS` if
its result is by default mapped onto the encoder's vectors by least squares.
"""
