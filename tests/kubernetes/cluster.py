"""A Kubernetes API server of our own, with no nodes and no controllers.

It listens on loopback. Its kubeconfig trusts only the certificate that this server made, and the
programs get none of the user's environment, so no other cluster can be reached by mistake.
"""

import ctypes
import json
import os
import secrets
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

PACKAGES = ["kubernetes-server=1.34", "kubernetes-client=1.34", "etcd"]
PREFIX = Path(__file__).resolve().parents[2] / "target" / "kubernetes"
PATIENCE_SECONDS = 300
PR_SET_PDEATHSIG = 1


class RefusedError(Exception):
    """kubectl failed, and this is what it said."""


def install() -> None:
    """Installs the programs under target/, unless a finished installation of them is there."""
    stamp, wanted = PREFIX / "installed", " ".join(PACKAGES)
    if not stamp.is_file() or stamp.read_text() != wanted:
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(PREFIX)]
        channel = ["--override-channels", "--channel", "conda-forge"]
        subprocess.run([*create, *channel, *PACKAGES], check=True)
        stamp.write_text(wanted)


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def die_with_parent() -> None:
    """A server must not outlive a test run that was killed outright."""
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


class Cluster:
    def __init__(self, home: Path, stack: ExitStack) -> None:
        self.home = home
        self.stack = stack
        self.servers: dict[str, subprocess.Popen[bytes]] = {}
        self.environment = {"HOME": str(home), "PATH": os.defpath}

    def kubectl(self, *arguments: str | Path, text: str = "") -> str:
        done = subprocess.run(
            [PREFIX / "bin/kubectl", "--kubeconfig", self.home / "kubeconfig", *arguments],
            input=text,
            capture_output=True,
            text=True,
            env=self.environment,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        if done.returncode != 0:
            raise RefusedError(done.stderr)
        return done.stdout

    def spawn(self, program: str, options: dict[str, object]) -> None:
        flags = [f"--{name}={value}" for name, value in options.items()]
        with (self.home / f"{program}.log").open("wb") as log:
            server = subprocess.Popen(
                [PREFIX / "bin" / program, *flags],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self.environment,
                preexec_fn=die_with_parent,  # noqa: PLW1509 (there are no threads)
            )
        self.servers[program] = server
        # Nothing that they hold is kept, so they need no time to shut down.
        self.stack.callback(server.wait)
        self.stack.callback(server.kill)

    def log(self, program: str) -> str:
        return (self.home / f"{program}.log").read_text(errors="replace")

    def until(self, is_ready: Callable[[], object]) -> None:
        """Waits for something that kubectl may be refused at first."""
        deadline, cause = time.monotonic() + PATIENCE_SECONDS, ""
        while time.monotonic() < deadline:
            for program, server in self.servers.items():
                if server.poll() is not None:
                    raise RuntimeError(f"{program} has ended:\n{self.log(program)[-2000:]}")
            try:
                if is_ready():
                    return
            except RefusedError as refusal:
                cause = str(refusal)
            time.sleep(0.5)
        raise TimeoutError(f"the cluster is not ready: {cause}")

    def start(self) -> None:
        client, peer, api = (f"127.0.0.1:{port}" for port in free_ports(3))
        self.spawn(
            "etcd",
            {
                "data-dir": self.home / "etcd",
                "listen-client-urls": f"http://{client}",
                "advertise-client-urls": f"http://{client}",
                "listen-peer-urls": f"http://{peer}",
                "initial-advertise-peer-urls": f"http://{peer}",
                "initial-cluster": f"default=http://{peer}",
                "unsafe-no-fsync": "true",
            },
        )
        # Only then is it certain that the port is this etcd's.
        self.until(lambda: "ready to serve client requests" in self.log("etcd"))

        token, key = secrets.token_hex(), self.home / "accounts.key"
        (self.home / "tokens.csv").write_text(f"{token},tester,1,system:masters\n")
        subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
        server = {"server": f"https://{api}", "certificate-authority": "certs/apiserver.crt"}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        (self.home / "kubeconfig").write_text(json.dumps(config))
        host, port = api.split(":")
        self.spawn(
            "kube-apiserver",
            {
                "etcd-servers": f"http://{client}",
                "bind-address": host,
                "advertise-address": host,
                "secure-port": port,
                "endpoint-reconciler-type": "none",
                "cert-dir": self.home / "certs",
                "token-auth-file": self.home / "tokens.csv",
                "anonymous-auth": "false",
                "authorization-mode": "AlwaysAllow",
                "service-account-issuer": f"https://{api}",
                "service-account-key-file": key,
                "service-account-signing-key-file": key,
                "service-cluster-ip-range": "10.0.0.0/16",
            },
        )
        self.until(lambda: self.kubectl("get", "--raw", "/readyz") == "ok")

    def define(self, *definitions: Path) -> None:
        """Installs CustomResourceDefinitions, and waits until kubectl can use them."""
        made = self.kubectl("create", "--output=name", *(f"--filename={f}" for f in definitions))
        names = {line.split("/")[1] for line in made.split()}
        self.until(lambda: names <= set(self.kubectl("api-resources", "--output=name").split()))


@contextmanager
def running() -> Iterator[Cluster]:
    """Starts a cluster, and removes all of it afterwards."""
    install()
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory(prefix="toscalog-cluster-"))
        cluster = Cluster(Path(home), stack)
        cluster.start()
        yield cluster
