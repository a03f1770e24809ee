"""Check which folder may import which. Run from the repository's root."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

#: A module, and the files that alone may import it.
ONLY_IN = {
    "metasense.app": ("app/",),
    "metasense.trainer": ("trainer/", "app/cli/training.py", "app/cli/measuring.py"),
    "h5py": ("store/",),
    "faiss": ("store/", "trainer/benchmarks/"),
    "torch": ("trainer/", "store/torch_backend.py", "store/encoder.py"),
    "fastapi": ("app/http/",),
}


def imports(path: Path) -> Iterator[tuple[int, str]]:
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((node.lineno, f"{package}{alias.name}.") for alias in node.names)


paths = [path for folder in ("app", "store", "trainer") for path in Path(folder).rglob("*.py")]
faults = [
    f"{path}:{line}: {module} may be imported only in {', '.join(allowed)}"
    for path in paths
    for line, name in imports(path)
    for module, allowed in ONLY_IN.items()
    if name.startswith(f"{module}.") and not path.as_posix().startswith(allowed)
]
print("\n".join(faults) or f"Import directions hold in {len(paths)} files.")
sys.exit(bool(faults or not paths))
