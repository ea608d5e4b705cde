"""Spares Taichi's Python front end two thirds of its time, which every process pays afresh.

Taichi 1.7 reads a function's source again at each call that it inlines, and lays out an
underlined excerpt for each node of it, in case that node has an error.
"""

import ast
from functools import cache
from typing import Any

from taichi.lang import kernel_impl
from taichi.lang.ast.ast_transformer_utils import ASTTransformerContext


def _position(context: Any, node: ast.expr | ast.stmt) -> str:
    return f'File "{context.file}", line {node.lineno + context.lineno_offset}:\n'


def shorten() -> None:
    ASTTransformerContext.get_pos_info = _position
    kernel_impl.getsourcefile = cache(kernel_impl.getsourcefile)
    kernel_impl.getsourcelines = cache(kernel_impl.getsourcelines)
