"""How one connection reaches object storage. Its credentials are here, and nowhere else."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from importlib import import_module
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from incdb.engine.redaction import redact
from incdb.errors import Error, MissingError, ResourceError, SourceError, UsageError
from incdb.messages import Mention

S3 = ("s3", "s3a")

_ADDRESS = re.compile(r"([a-z][a-z0-9]+)://")
_SECRET = re.compile("key|secret|token|password|credential|connection_string", re.IGNORECASE)
_VARIABLES = {
    "key": ("AWS_ACCESS_KEY_ID",),
    "secret": ("AWS_SECRET_ACCESS_KEY",),
    "token": ("AWS_SESSION_TOKEN",),
    "endpoint_url": ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"),
    "region_name": ("AWS_REGION", "AWS_DEFAULT_REGION"),
}
"""AWS's environment variables for each s3fs option. Their names are accepted as options too."""
_REQUEST_OPTIONS = ("requester_pays", "ExpectedBucketOwner", "proxies", "client_cert")
"""s3fs's options for billing, checking or routing a request, which must never be dropped."""


def is_remote(address: object) -> bool:
    return isinstance(address, str) and _ADDRESS.match(address) is not None


def checked(address: str, argument: str) -> str:
    """Check that an address in object storage names one bucket and holds no credentials."""
    protocol, _, rest = address.partition("://")
    bucket = rest.partition("/")[0]
    if protocol in ("http", "https") or not is_remote(address):
        raise UsageError(
            Mention(argument) + " cannot list files at such an address. Give object storage as in "
            "s3://bucket/folder, and other remote files as a query: SELECT * FROM 'https://…'",
            argument=argument,
        )
    if re.match(r"[^/@]*:[^@]*@", rest):
        raise UsageError(
            Mention(argument) + " must not hold credentials. Give them in storage_options.",
            argument=argument,
        )
    if not bucket or re.search(r"[*?\[]", bucket):
        raise UsageError(
            Mention(argument) + f" must name one bucket, as in {protocol}://bucket/folder.",
            argument=argument,
        )
    return address.rstrip("/")


def library(module: str, extra: str, purpose: str) -> Any:
    """Import an optional dependency, or say which of incdb's extras installs it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise SourceError(f"{purpose} needs {error.name}: pip install 'incdb[{extra}]'") from None


class Access:
    def __init__(
        self,
        options: object = None,
        temp_directory: str | None = None,
        variables: Mapping[str, str] = os.environ,
    ):
        """`options` are those of the fsspec file system, and copies go to `temp_directory`."""
        if not isinstance(options, Mapping | None) or not isinstance(
            (options or {}).get("client_kwargs", {}), Mapping
        ):
            raise UsageError(
                "storage_options must be a dict, and so must its client_kwargs.",
                argument="storage_options",
            )
        self.options: dict[str, Any] = {str(k): value for k, value in (options or {}).items()}
        self._temp_directory, self._variables = temp_directory, variables
        self._filesystems: dict[str, Any] = {}
        self._secrets = set(_secrets_in(self.options))
        self.columns: dict[str, Any] = {}
        """The columns of Parquet objects whose footers have been read, by stamp."""

    def __reduce__(self) -> tuple[type["Access"], tuple[object, ...]]:
        """A Spark task gets the driver's AWS variables too, as Spark's own readers do."""
        names = self._variables.keys() & chain.from_iterable(_VARIABLES.values())
        return Access, (self.options, None, {name: self._variables[name] for name in names})

    def filesystem(self, protocol: str) -> Any:
        if protocol not in self._filesystems:
            library("s3fs" if protocol in S3 else "fsspec", "s3", "Object storage")
            options = self._for_s3fs() if protocol in S3 else dict(self.options)
            is_own = self._variables is os.environ  # the tasks of one worker share theirs
            options.update(use_listings_cache=False, skip_instance_cache=is_own)
            with_options = " with storage_options" if self.options else ""
            with self.translate_errors(f"use {protocol}://{with_options}"):
                fs = import_module("fsspec").filesystem(protocol, **options)
                if protocol in S3:
                    fs.connect()  # which checks the options
            self._filesystems[protocol] = fs
        return self._filesystems[protocol]

    def s3(self) -> dict[str, Any]:
        """The S3 settings from the options, or else from AWS's variables, under s3fs's names."""
        given = {**self.options.get("client_kwargs", {}), **self.options}
        given = {option.lower(): value for option, value in given.items()}
        found = {}
        has_identity = given.keys() & {"key", "aws_access_key_id", "profile"} or given.get("anon")
        for option, variables in _VARIABLES.items():
            values = [given.get(name.lower()) for name in (option, *variables)]
            if not (has_identity and _SECRET.search(option)):
                values += map(self._variables.get, variables)
            if value := next(filter(None, values), None):
                found[option] = value
        return found | {option: given[option] for option in ("anon", "profile") if option in given}

    def is_set(self, option: str) -> bool:
        """Whether an option is given, at the top or in a dict such as `config_kwargs`."""
        nested = (value for value in self.options.values() if isinstance(value, Mapping))
        return any(options.get(option) for options in (self.options, *nested))

    def refuse_unsupported(self, source: str, supported: Collection[str] = ()) -> None:
        """Refuse the options that a library with an S3 client of its own would ignore."""
        for option in _REQUEST_OPTIONS:
            if option not in supported and self.is_set(option):
                raise UsageError(
                    f"storage_options has {option}, which {source} cannot use.",
                    argument="storage_options",
                )

    def _for_s3fs(self) -> dict[str, Any]:
        found = self.s3()
        options = _without_s3(self.options, found)
        client = _without_s3(options.get("client_kwargs", {}), found)
        client["region_name"] = found.pop("region_name", None)
        return options | found | {"client_kwargs": client}

    def add_secrets(self, properties: Mapping[str, object]) -> None:
        """Keep the secrets among these out of messages too."""
        self._secrets.update(_secrets_in(properties))

    def redact(self, text: str) -> str:
        """Remove the known secrets from a message, and whatever else has the form of one."""
        for secret in sorted(self._secrets.union(_secrets_in(self.s3())), key=len, reverse=True):
            words = r"\s+".join(map(re.escape, secret.split()))
            text = re.sub(rf"(?<!\w){words}(?!\w)", "…", text)
        return redact(text)

    @contextmanager
    def translate_errors(self, doing: str, blame: type[Error] = SourceError) -> Iterator[None]:
        """Raise a library's error as incdb's, without secrets. Its traceback could show them."""
        try:
            yield
        except Error:
            raise
        except Exception as error:
            cause = self.redact(" ".join(str(error).split())) or type(error).__name__
            if "No space left" in cause:
                blame = ResourceError
            elif blame is SourceError and isinstance(error, FileNotFoundError):
                blame = MissingError
            raise blame(f"Cannot {doing}: {cause[:600].rstrip('.')}.") from None

    def scratch(self, cleanup: ExitStack) -> Path:
        """A folder for copies, which only this user can read and which is deleted on cleanup."""
        parent = self._temp_directory
        parent = parent if parent and Path(parent).is_dir() else None
        return Path(cleanup.enter_context(TemporaryDirectory(prefix="incdb-", dir=parent)))


def _without_s3(options: Mapping[str, Any], found: Mapping[str, Any]) -> dict[str, Any]:
    return {
        option: value
        for option, value in options.items()
        if option not in found and not option.lower().startswith("aws_")
    }


def _secrets_in(options: Mapping[str, object]) -> Iterator[str]:
    for option, value in options.items():
        if isinstance(value, Mapping):
            yield from _secrets_in(value)
        elif isinstance(value, str) and value.strip() and _SECRET.search(str(option)):
            yield value
