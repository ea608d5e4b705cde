"""Every kind of plot, and the numbers that it puts on the page."""

import base64
import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.mcp_server.test_server import call
from tests.physics import scenes
from tests.physics.scenes import box, dipole, flux, phasor, probe, snapshot, spec, sphere
from yeeflow import YeeflowError, open_result
from yeeflow.agent_tools import plot_result, plot_scene, solve_modes
from yeeflow.cli import main
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.plots.canvas import house_style
from yeeflow.photonics.plots.curves import draw_charts
from yeeflow.photonics.plots.cuts import Cut
from yeeflow.photonics.plots.field_cuts import FieldCut
from yeeflow.photonics.plots.fields import FieldView
from yeeflow.photonics.plots.monitors import flux_chart
from yeeflow.photonics.plots.scene import draw_scene
from yeeflow.photonics.touchstone import write_touchstone
from yeeflow.results.write import write_result
from yeeflow.schemas.canonical import execution_text
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.spec import load_simulation

EXAMPLES = Path(__file__).parents[2] / "examples"
HOSTILE = r"$\frac{$ <b>"  # mathtext would fail on it


def solved(folder, job):
    folder.mkdir()
    write_result(folder, execution_text(load_simulation(job)), scenes.run(job))
    return folder


def film(top_um):
    band = np.linspace(1.5e14, 2.5e14, 60)
    monitors = [flux("R", 0.25, freqs_hz=band), flux("T", 1.7, freqs_hz=band)]
    monitors += [
        probe("probe", [0, 0, 1.5], "Ex", "Hy"),
        snapshot("movie", "Ex", interval_steps=600),
    ]
    monitors += [phasor("line", [0.0025, 0.0025, 1.0025], "Ex", size_um=[0, 0, 1.6])]
    slab = scenes.slab(0.8, top_um, 12)
    return scenes.line(2, 0.01, [scenes.plane_wave(0.4)], monitors, [slab], subpixel=True)


def antenna(depth_um):
    """A dipole beside a lopsided block: in 2D, or in 3D."""
    middle, faces = depth_um / 2, "pml pml " + ("pml" if depth_um else "periodic")
    region = [2.16, 1.8, depth_um and 1.8]
    whole = phasor(
        "E",
        [1.695, 1.515, middle + 0.015],
        "Ex",
        "Ey",
        "Ez",
        "Hx",
        "Hy",
        "Hz",
        size_um=region,
        freqs_hz=[2e14],
    )
    block = box([2.0, 1.6, middle], [0.3, 0.7, 0.5], 6)
    movie = [] if depth_um else [snapshot("movie", "Ez", interval_steps=100)]
    sources = [dipole([1.5, 1.5, middle], "Ez")]
    run = {"run_time_s": 8e-14}
    return spec(
        [3.4, 3, depth_um],
        0.06,
        faces,
        sources,
        [whole, *movie],
        [block],
        run,
        pml_num_layers=8,
        subpixel=True,
    )


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    root = tmp_path_factory.mktemp("plotted")
    jobs = {"thin": film(1.0), HOSTILE: film(1.02), "flat": antenna(0), "solid": antenna(3)}
    return {name: solved(root / name, job) for name, job in jobs.items()}


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_drawn(plot):
    picture = Image.open(plot.path)
    assert Path(plot.path).read_bytes() == plot._repr_png_()
    assert 300 < max(picture.size) < 1600 and np.asarray(picture).std() > 5


@pytest.mark.parametrize("name", ["slab", "coupler", "gold_sphere", "grating_coupler"])
def test_scenes_are_drawn(name):
    assert_drawn(plot_scene(EXAMPLES / f"{name}.json"))


@pytest.mark.parametrize(
    ("name", "view", "words"),
    [
        ("thin", {}, "flux / launched power against wavelength (µm): R, T"),
        ("thin", {"monitor": "probe"}, "E (V/m) against time (fs)"),
        ("thin", {"monitor": "line", "part": "abs", "wavelength_um": 1.5}, "1.499 µm"),
        ("flat", {}, "Re Ez (V/m)"),
        ("flat", {"field": "H", "part": "db"}, "dB re 1 A/m"),
        ("flat", {"part": "phase"}, "phase of Ez (deg)"),
        ("flat", {"metric": {"kind": "far_field", "monitors": ["E"]}}, "directivity"),
        ("solid", {"axis": "y", "position_um": 1.5, "field": "E"}, "y = 1.5 µm"),
        ("solid", {"metric": {"kind": "far_field", "monitors": ["E"]}}, "directivity"),
    ],
)
def test_results_are_drawn(results, name, view, words):
    plot = plot_result(results[name], **view)
    assert_drawn(plot)
    assert words in plot.description


def test_a_cut_holds_the_smoothed_permittivity_at_the_users_coordinates():
    sim = load_simulation(antenna(0))
    cut = Cut((0, 1), ((0, 3.4), (0, 3), (0, 0)), (-1, -2, 0))
    (x, y), eps = cut.permittivity(sim, Grid.of(sim), 2, 2e14)
    excess = eps.real - 1
    # Ez lies along every face, so smoothing keeps the block's area exactly.
    assert excess.sum() * 0.06**2 == pytest.approx(5 * 0.3 * 0.7)
    centre = excess.sum(axis=1) @ x / excess.sum(), excess.sum(axis=0) @ y / excess.sum()
    assert centre == pytest.approx((1, -0.4), abs=0.006)  # a tenth of a cell


def test_default_cuts_find_a_body_that_is_off_centre():
    job = spec([3, 3, 3], 0.1, "pec pec pec", [], [], [sphere([0.5, 2.2, 0.7], 0.3, 4)])
    with house_style():
        assert "z = 0.7 µm; y = 2.2 µm; x = 0.5 µm" in draw_scene(lay_out(job)).description


def test_a_field_cut_is_the_plane_that_xarray_gives(results):
    result = open_result(results["solid"])
    view = FieldView.of(FieldCut.of(result, "E", "x", 1.8), "Ez", "imag", 0)
    plane = result["E"].Ez.isel(f=0).sel(x=1.8, method="nearest")
    assert np.array_equal(view.drawn()[0], plane.imag.transpose("y", "z"))
    assert np.allclose(view.places_um[0], plane.y) and np.allclose(view.places_um[1], plane.z)


@pytest.mark.parametrize(("component", "mirror", "offset_um"), [("Ez", 1, 0.3), ("Hz", -1, 0.35)])
def test_a_mirrored_field_is_unfolded_into_that_of_the_whole_domain(
    tmp_path, component, mirror, offset_um
):
    fields = [component, *(each + axis for each in {"E", "H"} - {component[0]} for axis in "xy")]
    views = []
    for height_um, symmetry in ((2, 0), (1, mirror)):
        pair = [dipole([0.5, height_um - 1 + y, 0], component) for y in (offset_um, -offset_um)]
        keys = {"run": {"n_steps": 150, "shutoff": 0}, "symmetry": [0, symmetry, 0]}
        job = spec(
            [1.2, height_um, 0],
            0.1,
            "pec pec periodic",
            pair[:height_um],
            [snapshot("s", *fields)],
            **keys,
        )
        data = FieldCut.of(open_result(solved(tmp_path / str(symmetry), job)), "s", None, None)
        views.append([data.read([each], 0) for each in fields])
    for whole, mirrored in zip(*views, strict=True):
        # The whole domain also stores the samples on its low wall. The rest differ by rounding.
        assert mirrored == pytest.approx(
            whole[:, -mirrored.shape[1] :], abs=1e-5 * float(abs(whole).max())
        )
        assert mirrored.shape[1] >= 19


def test_the_ratio_panel_divides_by_the_first_result(results):
    first, second = (open_result(results[name]) for name in ("thin", HOSTILE))
    with house_style():
        charts = {"a": flux_chart(first, ["T"]), "b": flux_chart(second, ["T"])}
        ratios = draw_charts(charts).figure.axes[1].lines[0].get_ydata()
    assert ratios == pytest.approx((second["T"].flux / first["T"].flux).values[::-1])
    plot = plot_result(first.folder, compare=[second.folder])
    assert_drawn(plot)
    assert HOSTILE in Path(plot_result(second.folder, output_path="a.svg").path).read_text(
        "utf-8"
    ).replace("&lt;", "<").replace("&gt;", ">")


@pytest.mark.parametrize("name", ["thin", "flat"])
def test_snapshots_become_an_animation(results, name):
    plot = plot_result(results[name], output_path="movie.gif")
    assert Image.open(plot.path).n_frames == open_result(results[name]).entry("movie").shape[0] > 2


def test_modes_and_s_matrices_are_drawn(tmp_path):
    modes = solve_modes(EXAMPLES / "strip_modes.json", num_modes=2, save_fields=True)
    plot = plot_result(modes.files[0])
    assert_drawn(plot)
    assert f"{modes.modes[1].n_eff:.5g}" in plot.description
    freqs_hz = np.linspace(1.87e14, 2e14, 50)
    bar, cross = np.cos(freqs_hz / 5e12), 1j * np.sin(freqs_hz / 5e12)
    s = np.moveaxis(
        [
            [0.01 * bar, bar, cross],
            [bar, 0.03 * bar, np.nan * bar],
            [cross, 0.1 * bar, np.nan * bar],
        ],
        2,
        0,
    )
    s[:, :, 2] = np.nan
    path = write_touchstone(tmp_path / "device", freqs_hz, s, ["in", "bar", "cross"])
    assert "2 of 2 driven" in plot_result(path).description
    assert_drawn(plot_result(path, wavelength_um=1.55, part="abs"))


@pytest.mark.parametrize(
    ("name", "view", "words"),
    [
        ("thin", {"monitor": "t"}, "no monitor 't'"),
        ("thin", {"monitor": "T", "field": "Ex"}, "field means nothing"),
        ("thin", {"monitor": "line", "wavelength_um": 1550}, "wavelength_um is 1550"),
        ("thin", {"monitor": "T", "output_path": "a.gif"}, "nothing to animate"),
        ("thin", {"output_path": "a.json"}, "End it in .png"),
        ("flat", {"monitor": "movie", "field": "Hx"}, "does not hold 'Hx'"),
        ("flat", {"part": "power"}, "part is 'power'"),
        ("solid", {"axis": "z", "position_um": 9}, "position_um is 9"),
    ],
)
def test_a_view_that_cannot_be_drawn_is_refused(results, name, view, words):
    with pytest.raises(YeeflowError, match=words):
        plot_result(results[name], **view)


def test_only_an_earlier_plot_is_replaced(results, capsys):
    Path("photo.png").write_bytes(b"mine")
    assert main(["plot", str(results["thin"]), "-o", "photo.png"]) == 1
    assert Path("photo.png").read_bytes() == b"mine"
    for _ in range(2):
        assert (
            main(["plot", str(EXAMPLES / "slab.json"), "--window-um", "z=0.8:1.2", "-o", "a.pdf"])
            == 0
        )


def test_mcp_clients_and_notebooks_get_a_picture(results):
    text, image = call("plot_result", result_dir=str(results["thin"])).content
    assert Image.open(io.BytesIO(base64.b64decode(image.data))).format == "PNG"
    assert image.mime_type == "image/png" and len(text.text) < 1000
    page = open_result(results[HOSTILE])._repr_html_()
    assert "&lt;b&gt;" in page and "<b>" not in page and "60 frequencies" in page
