"""Finding GGUF files, against a hub of our own."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

pytestmark = pytest.mark.needs("the local extra")

FILES = ["README.md", "m-Q8_0.gguf", "m-Q4_K_M.gguf", "mmproj-Q4_K_M.gguf"]
FILES += [f"big/m-F16-0000{n}-of-00002.gguf" for n in (1, 2)]
FIND = """
import sys
from toolhone import ToolhoneError
from toolhone.models.local.weights import find_weights
for wanted in sys.argv[1:]:
    try:
        path = find_weights(wanted)
        print(path.name, len(list(path.parent.glob("*F16*"))))
    except ToolhoneError as error:
        print(error.code)
"""


class Hub(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.asked.append(self.path)
        if "maker/model" not in self.path:
            return self.send_error(404)
        listed = [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in FILES]
        body = json.dumps(
            listed if "/tree/" in self.path else self.path.rpartition("/")[2]
        ).encode()
        self.send_response(200)
        self.send_header("content-length", len(body))
        self.send_header("etag", hashlib.sha1(body).hexdigest())
        self.send_header("x-repo-commit", "a" * 40)
        self.end_headers()
        return self.wfile.write(body) if self.command == "GET" else None

    do_HEAD = do_GET


@pytest.fixture
def hub(tmp_path):
    def find(*wanted):
        env = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        env |= {"HF_HOME": str(tmp_path / "hf"), "HF_HUB_CACHE": str(tmp_path / "hf/hub")}
        env |= {"XDG_CACHE_HOME": str(tmp_path), "NO_PROXY": "127.0.0.1"}
        command = [sys.executable, "-c", FIND, *wanted]
        return subprocess.check_output(command, env=env, cwd=tmp_path, text=True).splitlines()

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.find = [], find
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_repository_is_fetched_once_and_then_needs_no_network(hub):
    wanted = ["maker/model", "maker/model:q8_0", "maker/model:F16"]
    found = ["m-Q4_K_M.gguf 0", "m-Q8_0.gguf 0", "m-F16-00001-of-00002.gguf 2"]
    assert hub.find(*wanted) == found
    hub.asked.clear()
    assert (hub.find(*wanted), hub.asked) == (found, [])


def test_what_cannot_be_had_is_named(hub, tmp_path):
    found = hub.find("", "maker/other", "maker/model:Q2", "models/gone.gguf")
    assert found == ["DOWNLOAD_FAILED", "DOWNLOAD_FAILED", "MODEL_NOT_FOUND", "NOT_FOUND"]
    assert not list(tmp_path.rglob("*.gguf"))
    assert not any("gone" in path for path in hub.asked)
