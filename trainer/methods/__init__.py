"""Ways to merge sources. A recipe's `method.name` names a module here.

Each module has `merge(task: Task) -> Merger`; both types are in `trainer/task.py`.
"""
