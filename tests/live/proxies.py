"""HTTP and SOCKS proxies that note where they were asked to go, and lead only to one port on loopback."""
import select
import socket
import threading
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer


class Tunnel(StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        self.server.destinations.add(self.greet())
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.target_port)) as target:
            other = {self.connection: target, target: self.connection}
            while True:
                for ready in select.select(list(other), [], [])[0]:
                    if not (data := ready.recv(65536)):
                        return
                    other[ready].sendall(data)


class HttpTunnel(Tunnel):
    def greet(self):
        head = b"".join(iter(self.rfile.readline, b"\r\n")).decode()
        self.server.heads.append(head)
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        return head.split()[1]


class SocksTunnel(Tunnel):
    def greet(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\x05\x00")
        by_name = self.rfile.read(4)[3] == 3
        host = self.rfile.read(self.rfile.read(1)[0]).decode() if by_name else socket.inet_ntoa(self.rfile.read(4))
        port = int.from_bytes(self.rfile.read(2), "big")
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        return f"{host}:{port}"


class Proxy(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, scheme, target_port):
        super().__init__(("127.0.0.1", 0), {"http": HttpTunnel, "socks5": SocksTunnel}[scheme])
        self.target_port = target_port
        self.destinations, self.heads = set(), []
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
