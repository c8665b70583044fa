"""S3, Google Cloud Storage and Azure, against a stand-in on loopback with made-up keys."""

import json
import re
import socket
import sys
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
from processes import run
from shared_history import machine, report, runs

import truegreen

pytestmark = pytest.mark.slow

SECRET = b64encode(b"made-up secret key").decode()
SCHEMES = ("s3", "gs", "az")
DATE = "Mon, 02 Mar 2026 09:00:00 GMT"


def point_at(monkeypatch, port):
    """Give every service this endpoint and keys, so that no client looks for either elsewhere."""
    endpoint = f"http://127.0.0.1:{port}"
    account = {"gcs_base_url": endpoint, "disable_oauth": True, "client_email": "", "private_key": ""}
    settings = {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ALLOW_HTTP": "true",
        "AWS_ACCESS_KEY_ID": "made-up",
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DISABLE_BULK_DELETE": "true",
        "GOOGLE_BASE_URL": endpoint,
        "GOOGLE_ALLOW_HTTP": "true",
        "GOOGLE_SERVICE_ACCOUNT_KEY": json.dumps(account | {"private_key_id": ""}),
        "GOOGLE_BEARER_TOKEN": SECRET,
        "AZURE_STORAGE_ENDPOINT": endpoint,
        "AZURE_ALLOW_HTTP": "true",
        "AZURE_STORAGE_ACCOUNT_NAME": "madeup",
        "AZURE_STORAGE_SAS_KEY": f"sv=2020-08-04&sig={SECRET}",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)


class Service(BaseHTTPRequestHandler):
    """Lists one name a page, and answers every fifth request with 503."""

    def log_message(self, *_):
        pass

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {
            "ETag": '"1"',
            "Last-Modified": DATE,
            "Content-Length": len(body),
            **headers,
        }.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def serve(self):
        server, address = self.server, urlsplit(self.path)
        name, query = unquote(address.path).removeprefix("/team").lstrip("/"), dict(parse_qsl(address.query))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.requests += 1
        if status := server.refuses.get(self.command):
            self.answer(status, f"<Error><Code>Refused</Code><Message>{SECRET}</Message></Error>".encode())
        elif server.requests % 5 == 0:
            self.answer(503)
        elif self.command == "PUT":
            server.files[name] = body
            self.answer(200)
        elif self.command == "DELETE":
            self.answer(404 if server.files.pop(name, None) is None else 204)
        elif not name:
            self.answer(200, self.page(query).encode())
        elif name in server.files:
            start, last = map(int, re.findall(r"\d+", self.headers["Range"]))
            whole = server.files[name]
            self.answer(206, whole[start : last + 1], Content_Range=f"bytes {start}-{last}/{len(whole)}")
        else:
            self.answer(404)

    do_GET = do_PUT = do_DELETE = serve

    def page(self, query):
        prefix, after = query.get("prefix", ""), query.get("marker") or query.get("continuation-token", "")
        names = {name for name in list(self.server.files) if name.startswith(prefix)}
        if "delimiter" in query:
            names = {prefix + name.removeprefix(prefix).partition("/")[0] + "/" for name in names}
        name, *more = sorted(name for name in names if name > after) or [""]
        size = len(self.server.files.get(name, b""))
        if "restype" in query:
            facts = f"<Last-Modified>{DATE}</Last-Modified><Content-Length>{size}</Content-Length>"
            entry = f"<Blob><Name>{name}</Name><Properties>{facts}<Content-Type/></Properties></Blob>"
            entry = f"<BlobPrefix><Name>{name}</Name></BlobPrefix>" if "delimiter" in query else entry
            token = f"<NextMarker>{name}</NextMarker>" if more else ""
            blobs = f"<Prefix>{prefix}</Prefix><Blobs>{name and entry}</Blobs>"
            return f"<EnumerationResults>{blobs}{token}</EnumerationResults>"
        facts = f"<Size>{size}</Size><LastModified>2026-03-02T09:00:00Z</LastModified>"
        entry = f"<Contents><Key>{name}</Key>{facts}</Contents>"
        entry = f"<CommonPrefixes><Prefix>{name}</Prefix></CommonPrefixes>" if "delimiter" in query else entry
        token = f"<NextContinuationToken>{name}</NextContinuationToken>" if more else ""
        return f"<ListBucketResult>{name and entry}{token}</ListBucketResult>"


@pytest.fixture(autouse=True)
def service(monkeypatch, _no_cloud_settings):
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as server:
        server.files, server.refuses, server.requests = {}, {}, 0
        point_at(monkeypatch, server.server_port)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("scheme", SCHEMES)
def test_pages_are_followed_and_failed_requests_are_tried_again(service, scheme):
    url, one, other = f"{scheme}://team/ci/history", machine("one"), machine("other")
    for day in (1, 2):
        machine("one", report(day))
        assert one.sync(url, push=True).pushed == {"report": 1}
    assert other.sync(url) == truegreen.SyncResult(pulled={"report": 2})
    assert [name.rpartition("/")[0] for name in service.files] == ["ci/history/truegreen-v1/packs"] * 2
    if scheme != "az":  # The stand-in lacks Azure's batch requests.
        assert other.sync(url, compact=True).compacted == 2
        assert len(service.files) == 1
    service.files["ci/history/truegreen-v2/anything"] = b"new"
    with pytest.raises(truegreen.TruegreenError, match="layout version 2"):
        one.sync(url)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(("status", "cause"), [(403, "credentials were refused"), (404, "no such bucket")])
def test_a_refusal_is_explained_without_the_secret(service, scheme, status, cause):
    service.refuses["GET"] = status
    with pytest.raises(
        truegreen.TruegreenError, match=f"cannot sync with {scheme}://team: .*{cause}"
    ) as caught:
        machine("one").sync(f"{scheme}://team")
    assert SECRET not in str(caught.value)
    assert list(Path().iterdir()) == []


def test_a_push_that_is_refused_loses_nothing(service):
    store = machine("one", report(1))
    service.refuses["PUT"] = 403
    status, _, err = run("sync", "az://team", "--db", store.path)
    assert (status, "may not write" in err, SECRET in err) == (1, True, False)
    service.refuses.clear()
    assert (runs(store), store.sync("az://team").pushed) == (["r1"], {"report": 1})


def test_an_endpoint_that_does_not_answer_is_an_error(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        point_at(monkeypatch, closed.getsockname()[1])
        with pytest.raises(truegreen.TruegreenError, match="cannot be reached"):
            machine("one").sync("s3://team")


@pytest.mark.parametrize(
    ("url", "setting", "cause"),
    [
        ("s3://team", {"AWS_ALLOW_HTTP": "false"}, "set AWS_ALLOW_HTTP=true"),
        ("s3://team", {"AWS_ALLOW_HTTP": SECRET}, "a setting is missing or invalid"),
        (f"s3://me:{SECRET}@team/x", {}, "give credentials in environment variables"),
        (f"az://team/x?sig={SECRET}", {}, "give credentials in environment variables"),
    ],
)
def test_a_bad_setting_is_explained_without_the_secret(monkeypatch, url, setting, cause):
    for name, value in setting.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(truegreen.TruegreenError, match=cause) as caught:
        machine("one").sync(url)
    assert SECRET not in str(caught.value)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "truegreen.store.sync.bucket", raising=False)
    monkeypatch.setitem(sys.modules, "obstore.exceptions", None)
    with pytest.raises(truegreen.TruegreenError, match=r"truegreen\[cloud\]"):
        machine("one").sync("s3://team")
