"""Firefox and WebKitGTK as Debian ships them, which Playwright cannot drive.

Both take the W3C's WebDriver commands: WebKit over HTTP, and Firefox over its own socket, Marionette.
"""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection

import psutil

from benchmarks.browser import IS_IDLE, free_port, wait_for_port

PROGRAMS = {"firefox": ["firefox-esr"], "webkit": ["WebKitWebDriver", "Xvfb"]}
PACKAGES = {"firefox": "firefox-esr", "webkit": "webkit2gtk-driver and xvfb"}
KEYS = {"Control": "\ue009", "Enter": "\ue007", "End": "\ue010", "ArrowRight": "\ue014", "PageDown": "\ue00f"}

# Each command by its name in Marionette, with its method and path in HTTP.
_COMMANDS = {
    "Navigate": "POST url",
    "Refresh": "POST refresh",
    "ExecuteScript": "POST execute/sync",
    "PerformActions": "POST actions",
    "ElementSendKeys": "POST element/{id}/value",
    "SetWindowRect": "POST window/rect",
}
# Marionette turns off most of Firefox's own requests, such as updates and telemetry. These are the rest.
_QUIET_FIREFOX = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "media.gmp-manager.updateEnabled": False,
    "browser.region.network.url": "",
}
_FIND = """
const [selector, text] = arguments;
const all = [...document.querySelectorAll(selector)];
return all.find((each) => each.textContent.includes(text) && each.checkVisibility());
"""
_WATCH = """
if (window.faults) return;
window.faults = [];
addEventListener("error", ({ message }) => message && faults.push(message));
addEventListener("unhandledrejection", ({ reason }) => faults.push(String(reason)));
"""


class Window:
    """One window, used with a real pointer and real keys."""

    def __init__(self, send, downloads):
        self.send, self.downloads = send, downloads

    def run(self, script, *args):
        return self.send("ExecuteScript", script=script, args=args)

    def wait_for(self, script, *args):
        return _until(lambda: self.run(script, *args), f"{script} {args}")

    def find(self, selector, text=""):
        return self.wait_for(_FIND, selector, text)

    def text(self, selector):
        return self.run("return arguments[0].value ?? arguments[0].textContent", self.find(selector))

    def open(self, url):
        self.send("Navigate", url=url)
        self.run(_WATCH)

    def reload(self):
        self.send("Refresh")
        self.run(_WATCH)

    def settle(self, quiet=250):
        """Wait until the app has been idle for `quiet` ms, and fail on a traceback or a script's error."""
        self.find(".st-key-heading")
        self.run("window.idleSince = null")
        self.wait_for(f"return ({IS_IDLE})(arguments[0])", quiet)
        assert self.run("return document.querySelector('[data-testid=stException]')?.textContent") is None
        assert self.run("return faults") == []

    def click(self, selector, text=""):
        element = self.find(selector, text)
        self.run("arguments[0].scrollIntoView({ block: 'center' })", element)
        move = {"type": "pointerMove", "origin": element, "x": 0, "y": 0}
        self._act("pointer", [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}])

    def press(self, *together):
        keys = [KEYS.get(key, key) for key in together]
        downs = [{"type": "keyDown", "value": key} for key in keys]
        self._act("key", downs + [{"type": "keyUp", "value": key} for key in reversed(keys)])

    def type(self, text):
        for character in text:
            self.press("Enter" if character == "\n" else character)

    def upload(self, selector, path):
        (id,) = self.find(selector).values()
        self.send("ElementSendKeys", id=id, text=str(path))

    def download(self, selector, text=""):
        """Click a button, and give the file that the browser saves."""
        before = set(self.downloads.iterdir())
        self.click(selector, text)

        def finished():
            new = set(self.downloads.iterdir()) - before
            is_whole = len(new) == 1 and not any(path.suffix in (".part", ".wkdownload") for path in new)
            return is_whole and next((path for path in new if path.stat().st_size), None)

        return _until(finished, f"a download from {selector} {text}", 20)

    def resize(self, width, height):
        """To this size inside the window's frame."""
        across, down = self.run("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        self.send("SetWindowRect", width=width + across, height=height + down)

    def _act(self, device, actions):
        self.send("PerformActions", actions=[{"type": device, "id": device, "actions": actions}])


def is_installed(name):
    return all(map(shutil.which, PROGRAMS[name]))


@contextmanager
def launched(name, folder, *, dark=False):
    """`folder` is the browser's home, so that it leaves nothing in the user's."""
    (downloads := folder / "Downloads").mkdir(parents=True)
    (folder / ".config").mkdir()
    (folder / ".config/user-dirs.dirs").write_text('XDG_DOWNLOAD_DIR="$HOME/Downloads"\n')
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8"}
    with ExitStack() as stack:
        start = _firefox if name == "firefox" else _webkit
        yield Window(start(stack, folder, environment, dark), downloads)


def _firefox(stack, folder, environment, dark):
    port = free_port()
    preferences = _QUIET_FIREFOX | {"marionette.port": port, "ui.systemUsesDarkTheme": int(dark)}
    preferences |= {"browser.download.alwaysOpenPanel": False}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (folder / "user.js").write_text("".join(lines))
    command = ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", folder]
    wait_for_port(port, stack.enter_context(_running(command, environment)))
    connection = stack.enter_context(socket.create_connection(("127.0.0.1", port), timeout=60))
    stream = stack.enter_context(connection.makefile("rb"))

    def receive():
        """A message is its length, a colon, and JSON."""
        return json.loads(stream.read(int(b"".join(iter(lambda: stream.read(1) or b":", b":")))))

    def send(command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        connection.sendall(b"%d:%s" % (len(message), message))
        _, _, error, result = receive()
        assert not error, error
        return result.get("value")

    receive()  # a greeting
    send("NewSession")
    return send


def _webkit(stack, folder, environment, dark):
    screen = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]
    display = stack.enter_context(_running(screen, environment, subprocess.PIPE)).stdout.readline()
    environment = environment | {
        "DISPLAY": f":{int(display)}",
        "GTK_THEME": "Adwaita:dark" if dark else "Adwaita",
    }
    port = free_port()
    command = ["WebKitWebDriver", "--host=127.0.0.1", f"--port={port}"]
    wait_for_port(port, stack.enter_context(_running(command, environment)))
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    stack.callback(connection.close)

    def request(method, path, parameters):
        connection.request(method, path, json.dumps(parameters) if method == "POST" else None)
        response = connection.getresponse()
        value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    def send(command, **parameters):
        method, path = _COMMANDS[command].format(**parameters).split()
        return request(method, f"/session/{session}/{path}", parameters)

    session = request("POST", "/session", {"capabilities": {}})["sessionId"]
    return send


@contextmanager
def _running(command, environment, stdout=subprocess.DEVNULL):
    with subprocess.Popen(command, env=environment, stdout=stdout, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            for each in [*psutil.Process(process.pid).children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    each.terminate()


def _until(answer, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := answer()):
        assert time.monotonic() < deadline, f"Waited in vain for {what}"
        time.sleep(0.05)
    return result
