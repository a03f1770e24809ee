"""Ways to merge sources. A recipe's `method.name` names a module here.

Each module has `merge(task: Task) -> Merger` (see `../task.py`), and sets `PROJECTS` to whether
its result is by default mapped onto the encoder's vectors by least squares. One that sets
`HAS_ALPHA = True` is run for each of the recipe's alphas.
"""
