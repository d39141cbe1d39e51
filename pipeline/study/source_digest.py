"""A digest of a user's modules that only an edit to the code in use can change."""

import ast
import re
from functools import lru_cache

from hawkes_study.digests import digest

# With one of these, code can reach a definition that it never names.
INDIRECT = {"eval", "exec", "getattr", "getmembers", "globals", "locals", "vars", "__dict__"}
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@lru_cache(maxsize=1024)
def source_digest(texts: frozenset[str], entry: str) -> str:
    """A digest of those statements in the modules' texts that the names in `entry` lead to.

    Comments, docstrings, layout and file names do not count. Nor does a definition that nothing
    in use mentions, so a module can gain a statistic and keep its model's results.
    """
    modules = [_statements(text) for text in texts]
    used: set[str] = set()
    mentioned = _words(entry)
    while more := {
        code
        for statements in modules
        for code, names in statements
        if code not in used and (not names or names & mentioned or mentioned & INDIRECT)
    }:
        used |= more
        mentioned |= _words(" ".join(more))
    kept = ([code for code, _ in statements if code in used] for statements in modules)
    return digest(sorted(filter(None, kept)))


def _statements(text: str) -> list[tuple[str, set[str]]]:
    """Each top-level statement in a standard layout, with the names that it merely defines."""
    try:
        tree = _WithoutDocstrings().visit(ast.parse(text))
    except SyntaxError:  # reported if the module is ever imported
        return [(text, set())]
    statements: list[tuple[str, set[str]]] = []
    for node in tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            # One statement a name, so that importing one more changes nothing.
            for alias in list(node.names):
                node.names = [alias]
                bound = {(alias.asname or alias.name).partition(".")[0]} - {"*"}
                statements.append((ast.unparse(node), bound))
        elif not (code := ast.unparse(node)).startswith("if __name__ == '__main__':"):
            statements.append((code, _defined_by(node)))
    return statements


def _defined_by(node: ast.stmt) -> set[str]:
    """The names that the statement defines, or none if it may also do something else."""
    if isinstance(node, DEFINITIONS):
        decorators = (ast.unparse(decorator) for decorator in node.decorator_list)
        harmless = all(re.search("dataclass|jit|cache", decorator) for decorator in decorators)
        return {node.name} if harmless else set()
    if isinstance(node, ast.Assign) and all(isinstance(t, ast.Name) for t in node.targets):
        calls = any(isinstance(part, ast.Call) for part in ast.walk(node))
        return set() if calls else {ast.unparse(name) for name in node.targets}
    return set()


def _words(code: str) -> set[str]:
    """The names in the code. `getattr(self, ...)` is skipped: it reaches nothing of the module."""
    return set(re.findall(r"\w+", code.replace("getattr(self,", "")))


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node
