"""A TCP proxy on loopback, whose connections can be made to go silent."""

import select
import socket
import socketserver
import threading
from contextlib import suppress


class Proxy(socketserver.ThreadingTCPServer):
    request_queue_size = 256
    daemon_threads = True

    def __init__(self, server_port):
        super().__init__(("127.0.0.1", 0), None)
        self.server_port, self.port = server_port, self.server_address[1]
        self.open, self.silenced = set(), set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def instead_of(self, url):
        return url.replace(f":{self.server_port}/", f":{self.port}/")

    def silence(self):
        """Those that are open stay open, and forward nothing ever again. New ones work."""
        self.silenced |= self.open

    def finish_request(self, client, address):
        self.open.add(client)
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server_port)) as server:
            other = {client: server, server: client}
            for end in other:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while self._forward(other, silent=lambda: client in self.silenced):
                pass
            while client in self.silenced and client.recv(65536):
                pass
        self.open.discard(client)

    def _forward(self, other, silent):
        for end in select.select(other, [], [])[0]:
            if not (data := end.recv(65536)):
                return False
            if not silent():
                other[end].sendall(data)
        return True
