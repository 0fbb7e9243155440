"""A server that is open to other machines, seen from loopback."""

import asyncio
import os
import socket
import sys
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser
from streamlit import net_util
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from metriclab.ui.server.hosting import keep_to_this_machine
from tests.browser.driver import free_port, running

# The app, with a stand-in for the service that Streamlit asks. It asks once itself, to show that
# the stand-in would hear.
APP = """
import sys
from streamlit import net_util
from metriclab import cli

stand_in = sys.argv.pop()
assert net_util._AWS_CHECK_IP and net_util._AWS_CHECK_IP_HTTPS
net_util._internal_ip = "127.0.0.1"
net_util._AWS_CHECK_IP = net_util._AWS_CHECK_IP_HTTPS = stand_in + "/control"
net_util.get_external_ip.__wrapped__()
net_util._AWS_CHECK_IP = net_util._AWS_CHECK_IP_HTTPS = stand_in + "/server"
cli.main()
"""


@pytest.fixture(scope="module")
def server():
    asked = []

    class StandIn(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"127.0.0.1")

    port = free_port()
    with HTTPServer(("127.0.0.1", 0), StandIn) as service:
        threading.Thread(target=service.serve_forever, daemon=True).start()
        flags = f"--host 0.0.0.0 --port {port} --allow-host lab.example --no-browser".split()
        command = [sys.executable, "-c", APP, "app", *flags]
        command.append(f"http://127.0.0.1:{service.server_port}")
        with running(command, port, env=os.environ | {"no_proxy": "*"}) as process:
            process.port, process.asked = port, asked
            yield process
        service.shutdown()


def status(server, host, path):
    connection = HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request("GET", path, headers={"Host": f"{host}:{server.port}"})
    with connection.getresponse() as response:
        response.read()
    connection.close()
    return response.status


def opens_websocket(server, host, origin=None):
    with socket.create_connection(("127.0.0.1", server.port)) as own:
        try:
            with connect(f"ws://{host}/_stcore/stream", sock=own, origin=origin, open_timeout=60):
                return True
        except InvalidStatus:
            return False


def test_no_outside_service_is_asked_for_the_address(server):
    assert not opens_websocket(server, "localhost", origin="http://elsewhere.example")
    assert server.asked == ["/control"]


@pytest.mark.parametrize(
    "host", ["localhost", socket.gethostname(), "LAB.example", "other.example"]
)
def test_http_and_the_websocket_answer_to_the_same_names(server, host):
    is_own = host != "other.example"
    assert opens_websocket(server, host) == is_own
    for path in ("/", "/_stcore/health", "/metriclab/plotly.min.js"):
        assert status(server, host, path) == (200 if is_own else 403)


def test_a_large_upload_is_never_written_to_a_file(monkeypatch):
    content = b"1,2\n" * 1_000_000

    async def body():
        yield b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
        yield content + b"\r\n--b--\r\n"

    def is_kept_in_memory():
        headers = Headers({"content-type": "multipart/form-data; boundary=b"})
        with asyncio.run(MultiPartParser(headers, body()).parse())["file"].file as file:
            assert file.read() == content
            return file.name is None

    monkeypatch.setattr(MultiPartParser, "spool_max_size", MultiPartParser.spool_max_size)
    for name in ("get_external_ip", "get_internal_ip"):  # to be put back afterwards
        monkeypatch.setattr(net_util, name, getattr(net_util, name))
    assert not is_kept_in_memory()
    keep_to_this_machine()
    assert is_kept_in_memory()
