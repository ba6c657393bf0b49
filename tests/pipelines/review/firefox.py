"""Drive the system's Firefox through Marionette, its own remote protocol. Playwright needs a patched build."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PREFERENCES = {
    "marionette.port": 0,
    # It reaches nothing but the page.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
    "focusmanager.testmode": True,
}
KEYS = {"Control": "\ue009", "Enter": "\ue006"}
# The interface through which Firefox takes text from any input method.
COMPOSE = """
const [steps, keys] = arguments;
const method = Cc["@mozilla.org/text-input-processor;1"].createInstance(Ci.nsITextInputProcessor);
method.beginInputTransactionForTests(window);
for (const text of steps) {
  method.setPendingCompositionString(text);
  method.appendClauseToPendingComposition(text.length, method.ATTR_RAW_CLAUSE);
  method.flushPendingComposition();
}
for (const key of keys) {
  const event = new KeyboardEvent("", { key, code: key });
  method.keydown(event);
  method.keyup(event);
}
method.commitComposition();
"""


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self._call("WebDriver:NewSession", timeouts={"implicit": 60_000})

    def open(self, url):
        self._call("WebDriver:Navigate", url=url)
        self._settle()

    def text(self, selector):
        return self._call("WebDriver:GetElementText", id=self._find(selector))

    def press(self, *chords):
        for chord in chords:
            keys = [KEYS.get(key, key) for key in chord.split("+")]
            actions = [{"type": "keyDown", "value": key} for key in keys]
            actions += [{"type": "keyUp", "value": key} for key in reversed(keys)]
            self._call("WebDriver:PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])
            self._settle()

    def compose(self, *steps, keys_meanwhile=()):
        self._call("Marionette:SetContext", value="chrome")
        self._call("WebDriver:ExecuteScript", script=COMPOSE, args=[steps, keys_meanwhile])
        self._call("Marionette:SetContext", value="content")

    def quit(self):
        self._call("Marionette:Quit", flags=["eForceQuit"])

    def _settle(self):
        self._find("body[aria-busy=false]")

    def _find(self, selector):
        (reference,) = self._call("WebDriver:FindElement", using="css selector", value=selector).values()
        return reference

    def _call(self, command, **parameters):
        message = json.dumps([0, 0, command, parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value")

    def _receive(self):
        length = b""
        while (digit := self._stream.read(1)) not in (b":", b""):
            length += digit
        return json.loads(self._stream.read(int(length)))


@contextmanager
def firefox(profile):
    profile.mkdir()
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    environment = os.environ | {"HOME": str(profile), "MOZ_REMOTE_ALLOW_SYSTEM_ACCESS": "1"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = profile / "MarionetteActivePort"
            while not (port.exists() and port.read_text()):
                assert process.poll() is None, "Firefox ended as it started"
                time.sleep(0.1)
            with socket.create_connection(("127.0.0.1", int(port.read_text()))) as link, link.makefile("rwb") as stream:
                yield (browser := Firefox(stream))
                browser.quit()
        finally:
            process.terminate()
