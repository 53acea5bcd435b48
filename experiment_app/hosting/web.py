"""The web server's processes and the port that they listen on."""

import errno
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from ipaddress import ip_address

import psutil
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels
from granian.server import Server

from experiment_app.hosting.processes import load_site
from experiment_app.storage.database import THREADS
from models_engine.errors import InputError

MAX_CONNECTIONS = 10_000  # to each web process
SECONDS_TO_STOP = 10


def claim(host: str, port: int) -> tuple[str, int]:
    """The numeric address to listen on, once it has proved free. Port 0 picks a free port.

    Granian would not notice another server on the port: it would share the visitors with it.
    """
    if not 0 <= port <= 65535:
        raise InputError(f"--port runs from 0 to 65535, so it cannot be {port}.")
    try:
        address = host if ":" in host else socket.gethostbyname(host)
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        with socket.create_server((address, port), family=family) as trial:
            return address, trial.getsockname()[1]
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use, perhaps by another Chaselab. "
                f"Stop that program, or choose another port: --port {port % 65535 + 1}."
            ) from None
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None


def site_address(address: str, port: int) -> str:
    """What to type in a browser. For every interface, that is this machine's network address."""
    if ip_address(address).is_unspecified:
        own = [
            ip_address(found.address)
            for interface in psutil.net_if_addrs().values()
            for found in interface
            if found.family == socket.AF_INET
        ]
        shared = (str(ip) for ip in own if not ip.is_loopback and not ip.is_link_local)
        address = next(shared, "127.0.0.1")
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def serve(address: str, port: int, processes: int, on_ready: Callable[[], None]) -> None:
    """Serve until Ctrl-C or SIGTERM, then finish the requests that are under way."""
    server = Server(
        "experiment_app.wsgi:application",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,  # so that every body declares its length or is chunked
        workers=processes,
        blocking_threads=THREADS,
        backlog=4096,
        backpressure=MAX_CONNECTIONS,
        respawn_failed_workers=True,
        respawn_interval=0,
        workers_kill_timeout=SECONDS_TO_STOP,
        log_level=LogLevels.error,
        log_dictconfig={"loggers": {"_granian": {}}},  # log as the rest does
    )
    if sys.platform != "win32":
        import resource

        # Each connection is an open file, and the usual allowance is 256 or 1,024.
        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = MAX_CONNECTIONS + 200
        if allowed < wanted:
            wanted = wanted if most == resource.RLIM_INFINITY else min(wanted, most)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))
        # Granian takes a closed terminal as a cue to reload, which would leave the port held.
        on_hang_up = signal.getsignal(signal.SIGHUP)
        server.on_startup(lambda: signal.signal(signal.SIGHUP, on_hang_up))
    threading.Thread(target=_await_reply, args=(address, port, on_ready), daemon=True).start()
    server.serve(target_loader=load_site, wrap_loader=False)


def _await_reply(address: str, port: int, on_ready: Callable[[], None]) -> None:
    local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    while True:
        with suppress(OSError, HTTPException), closing(HTTPConnection(local, port, 5)) as probe:
            probe.request("GET", "/health")
            probe.getresponse().read()
            break
        time.sleep(0.05)
    on_ready()
