"""A real S3-compatible server on loopback, with a log of its requests and ways to fail."""

import io
import logging
import os
import threading
from dataclasses import dataclass
from uuid import uuid4

import pyarrow.parquet as pq
import pytest

KEY, SECRET, REGION = "AKIADUMMYDUMMYDUMMY0", "dummy/Secret+OfTheTests", "us-east-1"


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: str
    signer: str
    """The access key."""
    payer: str | None


class Server:
    def __enter__(self):
        pytest.importorskip("s3fs")
        moto = pytest.importorskip("moto.server")
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._app = moto.create_backend_app("s3")
        self.port, self.requests = 0, []
        self.fault = None
        """Given each request. It may return an HTTP status and S3's code to answer it with."""
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def endpoint(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        from werkzeug.serving import make_server

        self._server = make_server("127.0.0.1", self.port, self._answer, threaded=True)
        self.port = self._server.port
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.socket.close()

    def _answer(self, environ, respond):
        request = Request(
            environ["REQUEST_METHOD"],
            environ["PATH_INFO"],
            environ["QUERY_STRING"],
            environ.get("HTTP_AUTHORIZATION", "").partition("Credential=")[2].partition("/")[0],
            environ.get("HTTP_X_AMZ_REQUEST_PAYER"),
        )
        self.requests.append(request)
        if not (failure := self.fault and self.fault(request)):
            return self._app(environ, respond)
        respond(f"{failure[0]} Failed", [("Content-Type", "application/xml")])
        told = f"No, {environ.get('HTTP_AUTHORIZATION')}"  # as AWS does, it repeats the key
        return [f"<Error><Code>{failure[1]}</Code><Message>{told}</Message></Error>".encode()]


class Bucket:
    def __init__(self, server, monkeypatch):
        import boto3

        for variable in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(variable)
        self.variables = {
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_ENDPOINT_URL": server.endpoint,
            "AWS_REGION": REGION,
        }
        isolated = {
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "AWS_MAX_ATTEMPTS": "2",
            "NO_PROXY": "127.0.0.1",
        }
        for variable, value in (self.variables | isolated).items():
            monkeypatch.setenv(variable, value)
        server.fault = None
        self.server, self.name = server, f"b{uuid4().hex[:12]}"
        self.url = f"s3://{self.name}"
        self.options = {"key": KEY, "secret": SECRET, "endpoint_url": server.endpoint}
        self.client = boto3.client(
            "s3",
            REGION,
            endpoint_url=server.endpoint,
            aws_access_key_id=KEY,
            aws_secret_access_key=SECRET,
        )
        self.client.create_bucket(Bucket=self.name)

    def put(self, key, content):
        """Bytes as they are, and an Arrow table as Parquet."""
        if not isinstance(content, bytes):
            pq.write_table(content, buffer := io.BytesIO())
            content = buffer.getvalue()
        self.client.put_object(Bucket=self.name, Key=key, Body=content)

    def get(self, key):
        return self.client.get_object(Bucket=self.name, Key=key)["Body"].read()

    def delete(self, key):
        self.client.delete_object(Bucket=self.name, Key=key)

    def listed(self, prefix=""):
        pages = self.client.get_paginator("list_objects_v2").paginate(
            Bucket=self.name, Prefix=prefix
        )
        return [entry["Key"] for page in pages for entry in page.get("Contents", ())]

    def fetched(self):
        """The keys whose content was asked for since the last call."""
        requests, self.server.requests = self.server.requests, []
        paths = (request.path for request in requests if request.method == "GET")
        return {key for path in paths if (key := path.partition(f"/{self.name}/")[2])}
