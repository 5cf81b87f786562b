"""Reads and writes files in object storage through fsspec, and detects changes by their ETags."""

import fnmatch
import glob
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

import duckdb

from incdb.engine.engine import Engine
from incdb.errors import StateError
from incdb.sources.files.access import S3, Access
from incdb.sources.files.filesystem import FileSystem, Stamps, changed_error, digest, size_of

_REQUESTS_AT_ONCE = 16
_TAIL = 2**18
"""This many bytes hold most Parquet footers. An object that is no larger is fetched whole."""


class Objects(FileSystem):
    def __init__(self, address: str, access: Access):
        self._protocol, self._access = address.partition("://")[0], access
        self._fs = access.filesystem(self._protocol)
        self.columns = access.columns
        self._stamps: Stamps = {}
        self._folders: dict[str, dict[str, bool]] = defaultdict(dict)
        self._listed: list[str] = []
        self._copies: dict[str, str] = {}

    def split(self, address: str) -> tuple[str, list[str]]:
        if glob.has_magic(address) and "*" not in address and self._is_object(address):
            return address, []
        bucket, *parts = address.partition("://")[2].split("/")
        root = f"{self._protocol}://{bucket}"
        while parts and (not glob.has_magic(parts[0]) or parts[0] in (self.entries(root) or ())):
            root += f"/{parts.pop(0)}"
        return root, parts

    def _is_object(self, path: str) -> bool:
        with self._access.translate_errors(f"read {path}"):
            return bool(self._single_object(path))

    def is_file(self, path: str) -> bool:
        return self.entries(path) is None and path in self._stamps

    def entries(self, folder: str) -> dict[str, bool] | None:
        if not self._is_listed(folder):
            self._list(folder)
        return self._folders.get(folder)

    def _is_listed(self, path: str) -> bool:
        return any(f"{path}/".startswith(f"{root}/") for root in self._listed)

    def _list(self, root: str) -> None:
        """List every object under `root`. If any page of the listing fails, all of it does."""
        strict = {} if self._protocol in S3 else {"on_error": "raise"}  # s3fs always raises
        with self._access.translate_errors(f"list {root}"):
            try:
                found = self._fs.find(root, detail=True, **strict)
            except PermissionError:
                if not (found := self._single_object(root)):
                    raise
        start = len(self._fs._strip_protocol(root))
        for key, info in found.items():
            if info["type"] == "file" and not key.endswith("/"):
                path, is_folder = root + key[start:], False
                self._stamps[path] = _stamp(path, info)
                while len(path) > len(root):
                    path, _, name = path.rpartition("/")
                    self._folders[path][name] = self._folders[path].get(name) or is_folder
                    is_folder = True
        self._listed.append(root)

    def _single_object(self, path: str) -> dict[str, Any]:
        """A listing of just the object at `path`, if any. It needs no permission to list."""
        with suppress(PermissionError, FileNotFoundError):
            if (info := self._fs.info(path))["type"] == "file":
                return {self._fs._strip_protocol(path): info}
        return {}

    def above(self, path: str) -> Iterable[str]:
        parts = path.split("/")
        return ["/".join(parts[:end]) for end in range(3, len(parts))]

    def has(self, folder: str, pattern: str) -> bool:
        first, _, rest = pattern.partition("/")
        inner = f"{folder}/{first}"
        if self._is_listed(inner):
            return bool(fnmatch.filter(self.entries(inner) or (), rest or "*"))
        with (
            self._access.translate_errors(f"list {folder}"),
            suppress(PermissionError, FileNotFoundError),
        ):
            return self._fs.isdir(inner) and (
                not rest or bool(fnmatch.filter(self._fs.ls(inner, detail=False), f"*/{rest}"))
            )
        return False

    def stamps(self, paths: Iterable[str]) -> Stamps:
        return {path: self._stamps[path] for path in paths}

    def start(self, path: str, size: int) -> bytes:
        if not size_of(self._stamps[path]):
            return b""
        with self._access.translate_errors(f"read {path}"):
            return bytes(self._fs.cat_file(path, start=0, end=size))

    @contextmanager
    def open(self, path: str) -> Iterator[IO[bytes]]:
        with (
            self._access.translate_errors(f"read {path}"),
            self._fs.open(path, cache_type="none") as file,
        ):
            yield file

    def local(self, files: Stamps, cleanup: ExitStack) -> dict[str, str]:
        def fetch(path: str, copy: Path) -> None:
            self._fs.get_file(path, str(copy))
            if _stamp(path, self._fs.info(path)) != files[path]:
                raise changed_error(path)

        self._copies |= self._fetch([p for p in files if p not in self._copies], fetch, cleanup)
        return {path: self._copies[path] for path in files}

    def footers(self, files: Stamps, cleanup: ExitStack) -> dict[str, str]:
        """Download only the end of each large Parquet file.

        A Parquet file ends with its footer, the footer's length in 4 bytes, and the marker `PAR1`.
        """

        def fetch(path: str, copy: Path) -> None:
            size = size_of(files[path])
            tail = self._fs.cat_file(path, start=size - _TAIL, end=size)
            if _TAIL < (needed := int.from_bytes(tail[-8:-4], "little") + 12) <= size:
                tail = self._fs.cat_file(path, start=size - needed, end=size)
            copy.write_bytes(tail)

        large = [path for path in files if size_of(files[path]) > _TAIL]
        tails = self._fetch(large, fetch, cleanup)
        return tails | self.local({p: files[p] for p in files if p not in tails}, cleanup)

    def _fetch(
        self, paths: list[str], fetch: Callable[[str, Path], None], cleanup: ExitStack
    ) -> dict[str, str]:
        """Download objects in parallel, keeping their file extensions. Stop at the first error."""

        def fetch_one(number: int, path: str) -> tuple[str, str]:
            suffix = "".join(Path(path).suffixes[-2:])
            with self._access.translate_errors(f"read {path}"):
                fetch(path, copy := folder / f"{number}{suffix}")
            return path, str(copy)

        if not paths:
            return {}
        folder = self._access.scratch(cleanup)
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            copies = dict(pool.map(fetch_one, range(len(paths)), paths))
        cleanup.enter_context(_with_addresses_in_errors(copies))
        return copies

    @contextmanager
    def unchanged(self, files: Stamps) -> Iterator[None]:
        yield
        again = Objects(self._protocol, self._access)
        for root in self._listed:
            again._list(root)
        for path, stamp in files.items():
            if again._stamps.get(path) != stamp:
                raise changed_error(path)

    def metadata(self, address: str) -> dict[str, str]:
        """What `uploaded` stored with an object. Only S3 keeps it."""
        with self._access.translate_errors(f"read {address}"):
            return dict(self._fs.metadata(address, refresh=True)) if self._protocol in S3 else {}

    @contextmanager
    def uploaded(self, file: Path, address: str, metadata: dict[str, str]) -> Iterator[None]:
        """Upload a file now, but make it visible only if the block succeeds."""
        translate_errors = partial(self._access.translate_errors, f"write {address}", StateError)
        with translate_errors():
            extra = {"Metadata": metadata} if self._protocol in S3 else {}
            upload = self._fs.open(address, "wb", autocommit=False, **extra)
        try:
            with translate_errors(), upload, file.open("rb") as content:
                shutil.copyfileobj(content, upload)
            yield
            with translate_errors():
                upload.commit()
        except BaseException:
            with suppress(Exception):
                upload.discard()
            raise

    def attach(self, engine: Engine) -> None:
        from incdb.sources.files.metadata_cache import CachingFileSystem  # which needs fsspec

        if not engine.connection.filesystem_is_registered(self._protocol):
            engine.connection.register_filesystem(CachingFileSystem(self._fs))


def s3_session(access: Access) -> dict[str, str]:
    """The endpoint, region and credentials that s3fs resolves, as from a profile or a role."""
    fs, found = access.filesystem("s3"), {}
    from fsspec.asyn import sync

    with access.translate_errors("find the credentials for S3"):
        client = fs.s3.meta
        if not client.endpoint_url.endswith(".amazonaws.com"):
            found["endpoint_url"] = client.endpoint_url
        if client.region_name != "aws-global":
            found["region_name"] = client.region_name
        if fs.key:
            found |= {"key": fs.key, "secret": fs.secret}
        elif not fs.anon and (credentials := sync(fs.loop, fs.session.get_credentials)):
            now = sync(fs.loop, credentials.get_frozen_credentials)
            found |= {"key": now.access_key, "secret": now.secret_key, "token": now.token}
    access.add_secrets(found)
    return found


@contextmanager
def _with_addresses_in_errors(copies: dict[str, str]) -> Iterator[None]:
    """In DuckDB's errors, replace the path of a local copy with the object's address."""
    try:
        yield
    except duckdb.Error as error:
        for path, copy in copies.items():
            if copy in str(error):
                raise type(error)(str(error).replace(copy, path)) from None
        raise


def _stamp(path: str, info: dict[str, Any]) -> str:
    """An object's stamp, from its ETag or, in a store without ETags, its modification time."""
    marks = filter(None, map(info.get, ("ETag", "etag", "mtime", "LastModified", "created")))
    mark = next(marks, None) or uuid4()
    version = mark.timestamp() if isinstance(mark, datetime) else mark
    return f"{info['size']}:{digest(f'{version} {path}')}"
