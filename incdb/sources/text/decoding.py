"""Copy a text file as UTF-8 with Unix line ends, which is what DuckDB reads best."""

import codecs
import io
from functools import partial

import pyarrow
import webencodings

from incdb.errors import SourceError, UsageError
from incdb.sources.needs import Needs
from incdb.sources.text.text_file import TextFile

_CHUNK = 1 << 20


def decode(text: TextFile, encoding: str | None, needs: Needs) -> None:
    """Write the file's text to its copy. A byte-order mark overrides `encoding`."""
    path, copy = text.path, text.copy
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    codec = _codec(encoding or "utf-8")
    try:
        with (
            pyarrow.input_stream(text.local) as raw,
            copy.open("w", encoding="utf-8", newline="") as out,
        ):
            texts, _ = webencodings.iter_decode(
                iter(partial(raw.read, _CHUNK), b""), codec, errors="strict"
            )
            out.writelines(map(line_ends.decode, texts))
    except UnicodeError as error:
        raise SourceError(
            f"{path} is not {encoding or 'UTF-8'} text. Give its encoding, such as "
            + needs.option("encoding", "windows-1252")
            + f" for a file from Excel. ({error})"
        ) from error
    except OSError as error:
        raise SourceError(f"Cannot read {path}: {error}") from error


def _codec(encoding: str) -> webencodings.Encoding:
    try:
        "".encode(encoding)  # refuses codecs that are not for text, such as base64
        return webencodings.Encoding(encoding, codecs.lookup(encoding))
    except LookupError as error:
        raise UsageError(
            f"There is no encoding {encoding!r}. Common ones are 'utf-8' and 'windows-1252'."
        ) from error
