"""The servers that two of the peers need."""

from contextlib import suppress

import requests

from tests.support.ports import free_port
from tests.support.servers import Server, eventually


class Temporal(Server):
    """The development server, which keeps its state in an SQLite file."""

    program = "temporal"

    def command(self) -> list[str]:
        address = ["--ip", "127.0.0.1", "--port", str(self.port)]
        state = ["--db-filename", "state.db", "--headless", "--log-level", "error"]
        return [self.program, "server", "start-dev", *address, *state]

    def answers(self) -> bool:
        return "Temporal Server:" in (self.directory / "log").read_text()

    def environment(self) -> dict[str, str]:
        return {"TEMPORAL_ADDRESS": f"127.0.0.1:{self.port}"}


class Restate(Server):
    """One node, which syncs its log to disk as it does by default."""

    program = "restate-server"

    def prepare(self) -> None:
        self.admin_port, self.handler_port = free_port(), free_port()
        (self.directory / "restate.toml").write_text(
            f"""
            disable-telemetry = true
            log-filter = "warn"
            bind-ip = "127.0.0.1"
            bind-port = {free_port()}
            listen-mode = "tcp"
            default-num-partitions = 2
            admin.bind-address = "127.0.0.1:{self.admin_port}"
            ingress.bind-address = "127.0.0.1:{self.port}"
            """
        )

    def command(self) -> list[str]:
        return [self.program, "--no-logo", "--config-file", "restate.toml"]

    def answers(self) -> bool:
        return bool(self._ask("GET", self.admin_port, "/services"))

    def environment(self) -> dict[str, str]:
        return {"RESTATE_ADDRESS": f"127.0.0.1:{self.port}", "PEER_PORT": str(self.handler_port)}

    def register(self) -> None:
        """Once the handler is being served."""
        handler = {"uri": f"http://127.0.0.1:{self.handler_port}"}
        eventually(lambda: self._ask("POST", self.admin_port, "/deployments", handler))
        eventually(lambda: "Checkout" in self._ask("GET", self.port, "/restate/health"))

    def _ask(self, method: str, port: int, path: str, body: object = None) -> str:
        """Empty unless it succeeds."""
        with suppress(requests.ConnectionError), requests.Session() as http:
            http.trust_env = False
            reply = http.request(method, f"http://127.0.0.1:{port}{path}", json=body, timeout=30)
            return reply.text if reply.ok else ""
        return ""


SERVERS: dict[str, type[Temporal | Restate]] = {"Temporal": Temporal, "Restate": Restate}
