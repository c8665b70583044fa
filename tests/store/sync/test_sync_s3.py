"""Many machines at once, on a real S3-compatible server: SeaweedFS, on loopback."""

import json
import os
import shutil
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from random import Random

import pytest
from exchanges import contents
from obstore.exceptions import BaseError
from obstore.store import from_url
from processes import run
from projects import require
from shared_history import machine, report

import truegreen
from truegreen.core.db.delete_rows import remove_reports
from truegreen.core.db.file import open_scratch
from truegreen.store.sync.bucket import Bucket

pytestmark = pytest.mark.slow

URL = "s3://team/history"
WRITERS = 32
TOOLS = Path(__file__).resolve().parents[2] / "runners" / ".seaweedfs" / "bin"


def free_ports(count):
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


@pytest.fixture
def bucket(tmp_path, monkeypatch, _no_cloud_settings):
    weed = shutil.which("weed", path=os.pathsep.join([str(TOOLS), os.environ["PATH"]]))
    require(weed, "SeaweedFS is not installed; run .ci/install-runners")
    folder = tmp_path / "server"
    folder.mkdir()
    keys = {"accessKey": "made-up", "secretKey": "made-up-secret"}
    identity = {"name": "ci", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    command = [weed, "server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-dir=."]
    command += ["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"]
    command += ["-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"]
    command += ["-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.minFreeSpace=10MiB"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{ports['s3.port']}")
    monkeypatch.setenv("AWS_ALLOW_HTTP", "true")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", keys["accessKey"])
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", keys["secretKey"])
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env={"HOME": str(folder)}, stdout=log, stderr=log)
    try:
        store, deadline = from_url("s3://team", retry_config={"max_retries": 0}), time.monotonic() + 120
        while True:
            with suppress(BaseError, OSError):
                store.put("ready", b"SeaweedFS makes the bucket at an administrator's first write.")
                break
            assert server.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
            time.sleep(0.2)
        yield store
    finally:
        server.kill()
        server.wait()
        for port in ports.values():  # Its gRPC sockets, for which it has no option.
            for path in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                path.unlink()


def part_of(whole, name, families):
    """A store that can push these families' reports. Cutting a copy down is sooner done than an ingest."""
    with open_scratch(Path(shutil.copy(whole.path, f"{name}.duckdb"))) as database, database.transaction():
        others = database.rows("SELECT report_id FROM raw_parts WHERE family NOT IN ?", [families])
        remove_reports(database, [report_id for (report_id,) in others])
    return machine(name)


def test_32_writers_lose_and_double_nothing_while_others_pull_and_compact(bucket, monkeypatch):
    own = [report(2, family=f"family{number}", error=f"Error {number}") for number in range(WRITERS)]
    whole = machine("whole", report(1), *own)
    # Every eighth also holds a report that others push too.
    writers = [part_of(whole, f"w{n}", [f"family{n}", *["cart"] * (n % 8 == 0)]) for n in range(WRITERS)]
    together, write = threading.Barrier(WRITERS), Bucket.write

    def write_together(self, name, source):
        if threading.current_thread().name.startswith("writer"):
            together.wait(timeout=600)
        write(self, name, source)

    def follow(name, compact):
        """Start at the first file, when the others are still being written."""
        while not bucket.list("history").collect() and not all(push.done() for push in pushes):
            time.sleep(0.01)
        return [machine(name).sync(URL, pull=True, compact=compact).refused for _ in range(2)]

    monkeypatch.setattr(Bucket, "write", write_together)
    with ThreadPoolExecutor(WRITERS, "writer") as pool, ThreadPoolExecutor(3) as others:
        pushes = [pool.submit(store.sync, URL, push=True) for store in writers]
        assert list(others.map(follow, "abc", [True, True, False])) == [[[], []]] * 3
    assert sum(push.result().pushed["report"] for push in pushes) == WRITERS + 4

    fresh = machine("fresh")
    result = fresh.sync(URL, compact=True)
    assert (result.pulled, result.pushed, result.refused) == ({"report": WRITERS + 1}, {}, [])
    assert len(bucket.list("history").collect()) == 1
    views = ("attempts", "executions", "failures", "families", "overview")
    assert contents(fresh, views) == contents(whole, views)
    assert machine("c").sync(URL).pushed == writers[1].sync(URL, push=True).pushed == {}
    assert contents(machine("c"), views) == contents(whole, views)


def test_a_file_of_several_parts_travels_and_a_wrong_key_is_refused(bucket, monkeypatch):
    noise = Random(0).randbytes(9_000_000).hex()
    one, other = machine("one", report(1)), machine("other")
    with one.writing() as database:
        database.execute("UPDATE raw_reports SET path = ?", [noise])
    one.sync(URL)
    assert bucket.list("history").collect()[0]["size"] > 2**23
    assert other.sync(URL) == truegreen.SyncResult(pulled={"report": 1})
    assert other.sql("SELECT path FROM raw_reports").item() == noise

    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up-but-wrong")
    status, _, err = run("sync", URL, "--db", one.path)
    assert (status, "credentials were refused" in err, "made-up" in err) == (1, True, False)
