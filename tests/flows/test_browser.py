"""`yeeflow ui` in a real browser."""

import json
import re
import shutil
import subprocess
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

import yeeflow as yf
from tests.convergence.specs import slab
from tests.flows.jobs import PATIENCE_S, script

CHROMIUM = shutil.which("chromium")
MARKUP = "<img src=x id=injected> *T* | [link](x)"
FOLDER = "<b>my *study* {x}"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")


@pytest.fixture
def ui():
    command = [script("yeeflow"), "ui", "--port", "0", "--json"]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as ui:
        try:
            yield ui
        finally:
            ui.terminate()


@pytest.fixture
def page():
    """Its `strays` are the requests for other hosts, none of which leaves the browser."""

    def is_foreign(url):
        return urlsplit(url).hostname not in ("127.0.0.1", "localhost", None)

    def refuse(route):
        page.strays.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        context = browser.new_context(service_workers="block")
        context.route(is_foreign, refuse)
        context.route_web_socket(is_foreign, lambda socket: page.strays.append(socket.url))
        context.set_default_timeout(1000 * PATIENCE_S)
        expect.set_options(timeout=1000 * PATIENCE_S)
        page = context.new_page()
        page.strays = []
        yield page
        browser.close()


def test_a_study_shows_its_rungs_its_verdict_and_its_plot(ui, page, tmp_path):
    def transmission(result):
        return float(result["T"].flux[2] / result["T"].launched[2])

    transmission.__name__ = MARKUP
    evidence = yf.converge(slab(), transmission, 5e-3, output_dir=tmp_path / FOLDER)
    url = json.loads("".join(ui.stdout.readline() for _ in range(3)))["url"]
    sockets = [
        each for process in ui.children(recursive=True) for each in process.net_connections()
    ]
    listening = {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}
    assert listening == {"127.0.0.1"}

    page.goto(url.replace("127.0.0.1", "localhost"))
    settings = page.evaluate("fetch('/api/admin/settings').then(reply => reply.json())")
    assert settings["server"]["analytics_enabled"] is False
    page.get_by_role("link", name=FOLDER).click()
    page.get_by_role("tab", name="Subflow Runs").click()
    for rung in evidence.ladder:
        title = re.compile(rf"rung( \d+)?, {rung.dl_um * 1e3:.3g} nm cells")
        expect(page.get_by_role("link", name=title).first).to_be_visible()

    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_text(f"Converged. {evidence.sentence}").click()
    for rung in evidence.ladder:
        expect(page.get_by_role("cell", name=f"{rung.metric:.8g}")).to_be_visible()
    expect(page.get_by_text(f"Converged. {evidence.sentence}")).to_be_visible()
    assert MARKUP in evidence.sentence and not page.locator("#injected").count()

    page.go_back()
    page.get_by_text(f"The rungs and the limit of {MARKUP}").click()
    plot = page.locator("img[src^='data:image/png']").first
    assert plot.evaluate("image => image.decode().then(() => image.naturalWidth)") > 500
    assert page.strays == []
