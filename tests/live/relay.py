"""A server in front of the real one, for the faults that the real one will not produce on demand."""
import json
import socket
import ssl
import threading
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    answer: bytes = b""

    @property
    def is_watch(self):
        return "watch" in self.query


def status(code, message=""):
    return {"apiVersion": "v1", "kind": "Status", "metadata": {}, "status": "Failure", "code": code, "message": message}


class Exchange(BaseHTTPRequestHandler):
    """One connection. A fault is a function that takes it and answers `asked`."""
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def handle(self):
        try:
            super().handle()
        except (OSError, HTTPException):
            pass  # either side may hang up at any time

    def do_GET(self):
        url = urlsplit(self.path)
        self.asked = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers)
        self.server.choose(self.asked)(self)

    def reply(self, code, body, headers=None, length=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.asked.answer = body
        self.send_response(code)
        for name, value in {"Content-Type": "application/json", "Content-Length": length or len(body),
                            **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def stream(self, lines):
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for line in lines:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))
        self.wfile.write(b"0\r\n\r\n")

    def stall(self):
        self.server.closing.wait()
        self.close_connection = True

    def ask_server(self, accept=None, **query):
        """The real server's response, with `query` laid over the request's."""
        headers = {"Authorization": self.headers.get("Authorization", ""), "Accept": accept or self.headers["Accept"]}
        path = self.asked.path.removeprefix(self.server.prefix)
        connection = self.server.plane.connect()
        self.server.upstream.append(connection)
        connection.request("GET", f"{path}?{urlencode({**self.asked.query, **query})}", headers=headers)
        return connection.getresponse()

    def forward(self, **changes):
        response = self.ask_server(**changes)
        if self.asked.is_watch and response.status == 200:
            self.stream(response)
        else:
            self.reply(response.status, response.read())


class Relay(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, plane, prefix="", tls=True):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.plane, self.prefix = plane, prefix
        self.requests, self.faults, self.upstream = [], [], []
        self.lock, self.closing = threading.Lock(), threading.Event()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}{prefix}"
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(plane.serving.certificate, plane.serving.key)
            self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
        for connection in self.upstream:
            if connection.sock:
                try:
                    connection.sock.shutdown(socket.SHUT_RDWR)
                except OSError:
                    pass  # the server has hung up already

    def inject(self, path, fault, times=-1, when=lambda request: not request.is_watch):
        """`fault` answers the next `times` requests for `path`, or all of them. The earliest that applies wins."""
        self.faults.append({"path": path, "fault": fault, "left": times, "when": when})

    def choose(self, request):
        with self.lock:
            self.requests.append(request)
            for rule in self.faults:
                if rule["left"] and rule["path"] == request.path and rule["when"](request):
                    rule["left"] -= 1
                    return rule["fault"]
        return Exchange.forward

    def lists(self, path):
        return [request for request in self.requests if request.path == path and not request.is_watch]

    def watches(self, path):
        return [request for request in self.requests if request.path == path and request.is_watch]
