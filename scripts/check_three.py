"""Runs the three.js export in headless Chromium, and compares it with `sixway preview --stage`.

    /usr/bin/python3 scripts/check_three.py [PROGRAM]

Needs npm, and Debian's chromium, python3-openimageio and python3-numpy. It installs three.js in a temporary folder.
"""

import os
import queue
import subprocess
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from engine_shots import SECONDS_LIMIT, compare

posted: queue.Queue[bytes] = queue.Queue()


class Handler(SimpleHTTPRequestHandler):
    def do_POST(self) -> None:
        posted.put(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(204)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def render(folder: Path, shots: str) -> bytes:
    """The page posts an error's text, or the floats of every picture."""
    (folder / "check.html").write_bytes(Path(__file__).with_name("check_three.html").read_bytes())
    (folder / "shots.json").write_text(shots)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = ["chromium", "--headless", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        command += [f"--user-data-dir={folder / 'profile'}", "--no-proxy-server"]
        command += ["--disable-quic", "--no-first-run", "--disable-component-update", "--disable-sync"]
        command += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-background-networking"]
        # Chromium's sandbox refuses to start as root.
        command += ["--no-sandbox"] if os.geteuid() == 0 else []
        page = f"http://127.0.0.1:{server.server_port}/check.html"
        with subprocess.Popen([*command, page], stderr=subprocess.DEVNULL) as browser:
            try:
                result = posted.get(timeout=SECONDS_LIMIT)
            finally:
                browser.terminate()
                server.shutdown()
    if result.startswith(b"error: "):
        sys.exit(result.decode())
    return result


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        subprocess.run(["npm", "install", "--silent", "--no-audit", "--prefix", folder, "three@0.188"], check=True)
        compare("three", folder, partial(render, folder))


if __name__ == "__main__":
    main()
