"""A 50:50 coupler, designed with nothing but the MCP tools."""

import pytest
import xarray as xr

from tests.mcp_server.test_server import in_session

MAX_TEXT_BYTES = 20_000
PATIENCE_S = 600
CROSS = {
    "kind": "s_parameter",
    "port_in": "in",
    "port_out": "cross",
    "freq_hz": 299792458 / 1.55e-6,
}
SMALL = {
    "parameters.length": "2 um",
    "parameters.bend": "2.5 um",
    "parameters.spread": "0.35 um",
    "band.points": 3,
    "numerics.cells_per_wavelength": 12,
}


def test_build_plot_sweep_predict_run_converge_and_export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    in_session(design_a_coupler)


async def design_a_coupler(client):
    async def tool(name, **arguments):
        waiting = {"wait_s": PATIENCE_S} if name.startswith("run_") else {}
        reply = await client.call_tool(name, arguments | waiting)
        text, *images = reply.content
        assert not reply.is_error, text.text
        assert len(text.text.encode()) < MAX_TEXT_BYTES
        assert [image.type for image in images] == ["image"] * name.startswith("plot_")
        return reply.structured_content

    def setting(values):
        return [{"op": "set", "target": key, "value": value} for key, value in values.items()]

    draft = (await tool("edit_scene", template="coupler", edits=setting(SMALL)))["scene_path"]
    await tool("plot_scene", spec=draft)
    gaps = {"gap": {"from": "160 nm", "to": "280 nm", "points": 6}}
    sweep = await tool("run_sweep", spec=draft, vary=gaps, metrics={"cross": CROSS})
    assert sweep["failed"] == 0
    await tool("plot_result")
    best = (await tool("predict_sweep", sweep_dir=sweep["output_dir"], goal=0.5))["best"]
    edits = setting({"parameters.gap": f"{best['at']['gap']} nm"})
    final = (await tool("edit_scene", spec=draft, edits=edits))["scene_path"]

    await tool("run_simulation", spec=final)
    measured = await tool("measure", metric=CROSS)
    assert abs(measured["value"] - 0.5) <= best["two_sigma"] < 0.03

    study = await tool("run_convergence", spec=final, metric=CROSS, atol=0.03)
    # The sweep's mesh of 12 cells per wavelength moves the split by a few percent.
    assert study["verdict"] == "converged" and study["value"] == pytest.approx(0.5, abs=0.06)
    await tool("plot_result")

    matrix = await tool("run_smatrix", spec=final)
    assert matrix["physically_admissible"]
    await tool("plot_result")
    exported = await tool("export_result", format="netcdf", result_dir=matrix["output_dir"])
    with xr.open_dataset(exported["files"][0], engine="h5netcdf") as data:
        power = (data["S_re"] ** 2 + data["S_im"] ** 2).isel(f=1).sel(port_in="in:TE0")
        assert float(power.sel(port_out="cross:TE0")) == pytest.approx(measured["value"])
        # The bends radiate a few percent.
        assert float(power.sel(port_out="through:TE0")) == pytest.approx(0.5, abs=0.04)
