"""The MCP server's handlers. Each waits for the tools to load, then works on a thread."""

import functools
import gc
import importlib.metadata
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from yeeflow.mcp_server.requests import call_arguments

Context = ServerRequestContext[Any]

INSTRUCTIONS = (
    "yeeflow solves Maxwell's equations by FDTD. State a device as a Scene with edit_scene, then: "
    "validate_spec, estimate, run_simulation or run_smatrix, result_summary. reference_lookup "
    "finds any name. Before you quote a number, get its error bar from run_convergence. The "
    "resource yeeflow://skill/SKILL.md has the conventions."
)


class Loading(NamedTuple):
    handlers: Future[None]
    listing: Future[None]


@functools.cache
def load_tools() -> Loading:
    """Import what every handler needs. The rest of the tools load behind it, on one thread."""

    def load() -> None:
        from yeeflow.mcp_server import resources, tools

        resources.listing()
        tools.warm_up_soon()

    def load_the_rest() -> None:
        try:
            from yeeflow.mcp_server import tools

            tools.listing()
        finally:
            gc.freeze()
            gc.enable()

    loader = ThreadPoolExecutor(1)
    return Loading(loader.submit(load), loader.submit(load_the_rest))


def build_server() -> Server[Any]:
    return Server(
        "yeeflow",
        version=importlib.metadata.version("yeeflow"),
        instructions=INSTRUCTIONS,
        on_list_tools=_list_tools,
        on_call_tool=_call_tool,
        on_list_resources=_list_resources,
        on_list_resource_templates=_list_resource_templates,
        on_read_resource=_read_resource,
    )


async def _loaded(module: str) -> Any:
    await anyio.to_thread.run_sync(load_tools().handlers.result)
    return importlib.import_module(f"yeeflow.mcp_server.{module}")


async def _list_tools(context: Context, params: object) -> types.ListToolsResult:
    await anyio.to_thread.run_sync(load_tools().listing.result)
    return types.ListToolsResult(tools=(await _loaded("tools")).listing())


async def _call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
    tools = await _loaded("tools")
    arguments = call_arguments.get() or params.arguments or {}
    result: types.CallToolResult = await tools.call(context, params.name, arguments)
    return result


async def _list_resources(context: Context, params: object) -> types.ListResourcesResult:
    return types.ListResourcesResult(resources=(await _loaded("resources")).listing())


async def _list_resource_templates(
    context: Context, params: object
) -> types.ListResourceTemplatesResult:
    return types.ListResourceTemplatesResult(resource_templates=[])


async def _read_resource(
    context: Context, params: types.ReadResourceRequestParams
) -> types.ReadResourceResult:
    resources = await _loaded("resources")
    return types.ReadResourceResult(
        contents=[await anyio.to_thread.run_sync(resources.read, str(params.uri))]
    )
