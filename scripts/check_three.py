"""Runs the three.js export in headless Chromium, and compares it with `sixway preview --sun`.

    /usr/bin/python3 scripts/check_three.py [PROGRAM [BAKE OPTIONS]]

Needs npm, and Debian's chromium, python3-openimageio and python3-numpy. It installs three.js in a temporary folder.
"""

import json
import os
import queue
import subprocess
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from check_formats import BAKE, Pixels, read, sixway, to_srgb

SUNS = [(1, 0, 0), (0, -1, 0), (0, 0, -1), (-0.6, 0.7, 0.4), (0.5, -0.3, -0.8)]
FRAMES = [2, 9]
# In steps of 8 bits on screen.
RMS_LIMIT = 2.0
SECONDS_LIMIT = 300
# It must stay text in the page, the module and the addresses of the sheets.
STEM = "it's \"<!--`${smoke}`\" 100% #1? 煙"
posted: queue.Queue[bytes] = queue.Queue()


class Handler(SimpleHTTPRequestHandler):
    def do_POST(self) -> None:
        posted.put(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(204)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def render(folder: Path) -> bytes:
    """What the page posts: an error's text, or the floats of every picture."""
    (folder / "check.html").write_bytes(Path(__file__).with_name("check_three.html").read_bytes())
    (folder / "check.json").write_text(json.dumps({"stem": STEM, "suns": SUNS, "frames": FRAMES}))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = ["chromium", "--headless", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        command += [f"--user-data-dir={folder / 'profile'}", "--no-proxy-server"]
        command += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-background-networking"]
        # Chromium's sandbox refuses to start as root.
        command += ["--no-sandbox"] if os.geteuid() == 0 else []
        page = f"http://127.0.0.1:{server.server_port}/check.html"
        with subprocess.Popen([*command, page], stderr=subprocess.DEVNULL) as browser:
            try:
                return posted.get(timeout=SECONDS_LIMIT)
            finally:
                browser.terminate()
                server.shutdown()


def on_screen(picture: Pixels) -> Pixels:
    """Codes from 0 to 255 of a premultiplied picture over dark grey."""
    return 255 * to_srgb(picture[..., :3] + 0.05 * (1 - picture[..., 3:]))


def main() -> None:
    worst = 0.0
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        subprocess.run(["npm", "install", "--silent", "--no-audit", "--prefix", folder, "three@0.188"], check=True)
        for alpha in ["straight", "premultiplied"]:
            # `preview --sun` shows white smoke, whatever the material.
            options = ["--engine", "three", "--alpha", alpha, "--motion", "--set", "material=(absorption: None)"]
            sixway("bake", *BAKE, "-o", folder, "--name", STEM, *options)
            result = render(folder)
            if result.startswith(b"error: "):
                sys.exit(result.decode())
            cases = [(frame, ",".join(map(str, sun))) for frame in FRAMES for sun in SUNS]
            for (frame, sun), found in zip(cases, np.frombuffer(result, np.float32).reshape(len(cases), -1), strict=True):
                preview = folder / "preview.exr"
                sixway("preview", folder / f"{STEM}.json", "-o", preview, "--frame", str(frame), f"--sun={sun}")
                expected = read(preview)
                # WebGL's rows run upward.
                error = on_screen(found.reshape(expected.shape)[::-1]) - on_screen(expected)
                rms = float(np.sqrt(np.mean(error[expected[..., 3] > 0] ** 2)))
                print(f"{alpha:14} frame {frame} sun {sun:14} RMS {rms:.3f}/255 over the smoke")
                worst = float(np.maximum(worst, rms))
    if not worst <= RMS_LIMIT:
        sys.exit(f"three.js differs from the preview by {worst:.3f}/255")
    print(f"three.js matches the preview within {worst:.3f}/255")


if __name__ == "__main__":
    main()
