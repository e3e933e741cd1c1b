"""Two replicas behind a real nginx under a sub-path, configured as docs/hosting.md says."""

import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.browser import ROOT, free_port, serving, upload, wait_for_port


@pytest.fixture
def proxy(tmp_path, unavailable):
    if not (nginx := shutil.which("nginx")):
        unavailable("nginx is not on PATH")
    replica = {
        "env": {"STREAMLIT_SERVER_COOKIE_SECRET": "shared", "STREAMLIT_SERVER_BASE_URL_PATH": "tokenizers"}
    }
    with serving(**replica) as (first, _), serving(**replica) as (second, _):
        port = free_port()
        block = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/hosting.md").read_text("utf-8"), re.DOTALL)[1]
        for old, new in {
            "127.0.0.1:8501": first,
            "127.0.0.1:8502": second,
            " 80;": f" 127.0.0.1:{port};",
        }.items():
            block = block.replace(old, new.removeprefix("http://"))
        folders = "".join(
            f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid nginx.pid; events {{}} "
            f"http {{ access_log off; {folders} {block} }}"
        )
        process = subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
        wait_for_port(port, process)
        yield f"http://127.0.0.1:{port}/tokenizers"
        process.terminate()
        process.wait()


def test_cold_links_uploads_and_shared_links(visit, proxy):
    for turn in range(3):
        page = visit(url=f"{proxy}/bpe")
        upload(page, ("counts.txt", f"low 5\nlower 2\nnewest 6\nwidest {turn + 3}\n".encode()))
        page.keyboard.press("ArrowRight")
        page.wait_for_timeout(600)
        page.get_by_role("button", name="Share").click()
        link = page.get_by_role("dialog").locator("code").inner_text()
        assert link.startswith(f"{proxy}/bpe?")
        other = visit(url=link)
        expect(other.locator(".headline .answer")).to_have_text("Merge 1 e + s → es")
        expect(other.locator(".merge-words .times").nth(3)).to_have_text(f"{turn + 3} ×")
