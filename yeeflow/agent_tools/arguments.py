"""The arguments that every tool which starts a run shares."""

from typing import Annotated

from pydantic import Field

DEFAULT_WAIT_S = 50.0  # under the usual time-out of an MCP client

OutputDir = Annotated[
    str | None,
    Field(
        description="Folder for the result: new, empty or this job's own. Default: under ./runs."
    ),
]
Device = Annotated[str, Field(description="cpu, cuda, vulkan, gpu, gpu:N or auto.")]
WaitSeconds = Annotated[
    float,
    Field(ge=0, le=86_400, description="How long to wait for the run. It goes on afterwards."),
]
RunId = Annotated[str, Field(description="The run_id that a run tool or list_runs gave.")]
