"""Drives a headless Chromium over the pipe of its DevTools protocol. It opens only files."""

import base64
import json
import os
import select
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --disable-dev-shm-usage --remote-debugging-pipe""".split()

KEY_CODES = dict(Tab=9, Enter=13, Escape=27, ArrowLeft=37, ArrowUp=38, ArrowRight=39, ArrowDown=40)

# Only a hang takes this long.
PATIENCE = 120

NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def find_chromium() -> str | None:
    return shutil.which("chromium") or shutil.which("chromium-browser")


class Browser:
    """One tab. `complaints` has what the page threw or logged, and `requests` what it fetched."""

    def __init__(self, program: str) -> None:
        self.profile = tempfile.mkdtemp(prefix="tare-browser-")
        flags = [*FLAGS, f"--user-data-dir={self.profile}"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        # Chromium reads commands from descriptor 3, and answers on 4.
        self.process = subprocess.Popen(
            [
                "sh",
                "-c",
                'exec "$@" 3<&0 4>&1 </dev/null >/dev/null',
                "sh",
                program,
                *flags,
                "about:blank",
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )
        self.unread = b""
        self.sent = 0
        self.loads = 0
        self.session: dict[str, str] = {}
        self.complaints: list[Any] = []
        self.requests: list[str] = []
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self) -> None:
        """Chromium ends when its pipe is closed."""
        try:
            self.process.communicate(timeout=PATIENCE)
        finally:
            self.process.kill()
            shutil.rmtree(self.profile, ignore_errors=True)

    def receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.unread:
            is_ready = select.select([self.process.stdout], [], [], PATIENCE)[0]
            piece = self.process.stdout.read(1 << 20) if is_ready else b""
            if not piece:
                raise RuntimeError("Chromium has ended, or does not answer")
            self.unread += piece
        text, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(text)
        event = message.get("method")
        if event in ("Runtime.exceptionThrown", "Log.entryAdded"):
            self.complaints.append(message["params"])
        elif event == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        self.loads += event == "Page.loadEventFired"
        return message

    def send(self, method: str, **parameters: Any) -> Any:
        assert self.process.stdin
        self.sent += 1
        command = dict(id=self.sent, method=method, params=parameters, **self.session)
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        while (message := self.receive()).get("id") != self.sent:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def load(self, address: str) -> None:
        loads = self.loads
        self.send("Page.navigate", url=address)
        while self.loads == loads:
            self.receive()

    def open(
        self,
        path: Path,
        fragment: str = "",
        size: tuple[int, int] = (1280, 800),
        theme: str = "light",
    ) -> float:
        """Returns the seconds until the page was drawn."""
        self.load("about:blank")
        self.complaints, self.requests = [], []
        self.send(
            "Emulation.setDeviceMetricsOverride",
            width=size[0],
            height=size[1],
            deviceScaleFactor=1,
            mobile=False,
        )
        self.send(
            "Emulation.setEmulatedMedia", features=[dict(name="prefers-color-scheme", value=theme)]
        )
        start = time.perf_counter()
        self.load(path.as_uri() + fragment)
        self.evaluate(NEXT_FRAME)
        return time.perf_counter() - start

    def evaluate(self, expression: str) -> Any:
        answer = self.send(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{expression}: {answer['result'].get('description')}")
        return answer["result"].get("value")

    def each(self, selector: str, expression: str = "it.innerText ?? it.textContent") -> Any:
        """An expression in `it`, by default the text, for each element that matches."""
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map((it) => {expression})"
        )

    def press(self, *keys: str) -> None:
        for key in keys:
            text = key if len(key) == 1 else "\r" * (key == "Enter")
            for kind in ("keyDown", "keyUp"):
                self.send(
                    "Input.dispatchKeyEvent",
                    type=kind,
                    key=key,
                    text=text,
                    windowsVirtualKeyCode=KEY_CODES.get(key, 0),
                )
        self.evaluate(NEXT_FRAME)

    def click(self, selector: str) -> None:
        """With the mouse, in the middle of the first element that matches."""
        x, y = self.evaluate(
            f"{{ const it = document.querySelector({json.dumps(selector)});"
            " it.scrollIntoView({block: 'center'}); const box = it.getBoundingClientRect();"
            " [box.x + box.width / 2, box.y + box.height / 2] }"
        )
        for kind in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.evaluate(NEXT_FRAME)

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))
