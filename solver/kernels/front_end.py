"""Mends the Python front end of Taichi 1.7, which every process runs afresh.

It reads a function's source again at each call that it inlines, and lays out an underlined excerpt
for each node of it, in case that node has an error: two thirds of its time. And it inlines a
`ti.func` into the kernel even when a `ti.real_func` made the call.
"""

import ast
import textwrap
from functools import cache
from types import SimpleNamespace
from typing import Any

from taichi.lang import impl, kernel_impl
from taichi.lang.ast.ast_transformer_utils import ASTTransformerContext


def _position(context: Any, node: ast.expr | ast.stmt) -> str:
    return f'File "{context.file}", line {node.lineno + context.lineno_offset}:\n'


def _builder(kernel: Any) -> Any:
    compiling = impl.get_runtime().compiling_callable
    return (compiling or kernel.kernel_cpp).ast_builder()


@cache
def mend() -> None:
    kernel_impl.Kernel.ast_builder = _builder
    ASTTransformerContext.get_pos_info = _position
    kernel_impl.textwrap = SimpleNamespace(fill=cache(textwrap.fill), dedent=cache(textwrap.dedent))
    kernel_impl.getsourcefile = cache(kernel_impl.getsourcefile)
    kernel_impl.getsourcelines = cache(kernel_impl.getsourcelines)
