"""A throwaway Postgres server, made from the installed binaries."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

PASSWORD = "s3cret-of-the-analyst"


def find_binaries():
    """The folder that holds initdb and postgres, or None."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    found = next(iter(debian), None) or shutil.which("initdb")
    return found and Path(found).resolve().parent


class PostgresServer:
    """Has a superuser `admin`, and a role `analyst` that may not even make temporary tables."""

    def __init__(self, settings=("fsync=off",), keep_in=None):
        """With `keep_in`, the data stays in that folder for a later server."""
        self.binaries = find_binaries()
        self.is_kept = keep_in is not None
        self.folder = Path(keep_in or tempfile.mkdtemp(prefix="sqlmine-postgres-"))
        self.folder.mkdir(exist_ok=True)
        self.settings = settings
        # Postgres refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def __enter__(self):
        if (self.folder / "data").exists():
            self.start()
            return self
        self._run(
            "initdb",
            *("--username=admin", "--encoding=UTF8", "--locale=C", "--no-sync"),
            *("--auth-local=trust", "--auth-host=scram-sha-256"),
        )
        self.start()
        self.as_admin(
            f"CREATE ROLE analyst LOGIN PASSWORD '{PASSWORD}';"
            "REVOKE TEMPORARY ON DATABASE postgres FROM PUBLIC;"
            "REVOKE CREATE ON SCHEMA public FROM PUBLIC"
        )
        return self

    def __exit__(self, *_):
        if (self.folder / "data" / "postmaster.pid").exists():
            self.stop()
        if not self.is_kept:
            shutil.rmtree(self.folder)

    def start(self):
        settings = [
            "listen_addresses=127.0.0.1",
            f"port={self.port}",
            f"unix_socket_directories={self.folder}",
            *self.settings,
        ]
        options = " ".join(f"-c {setting}" for setting in settings)
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "log", "--options", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def url(self, schema, role="analyst"):
        address = f"{role}:{PASSWORD}@127.0.0.1:{self.port}"
        return f"postgresql://{address}/postgres?options=-csearch_path%3D{schema}"

    def as_admin(self, statement):
        with psycopg.connect(
            host=str(self.folder), port=self.port, user="admin", dbname="postgres", autocommit=True
        ) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def _run(self, program, *arguments):
        subprocess.run(
            [self.binaries / program, "--pgdata", self.folder / "data", *arguments],
            user=self.user,
            cwd=self.folder,
            check=True,
            stdout=subprocess.DEVNULL,
        )
