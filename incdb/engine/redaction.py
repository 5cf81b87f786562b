"""Removing credentials from error messages, which are printed and stored in the run log."""

import re

_SECRET = re.compile(
    r"""
    (?P<label> password\s*=\s* | (?:pwd|secret|token|(?:api|access|account)_?key|signature|sig)= )
        (?: '(?:[^'\\]|\\.)*' | \{[^}]*\} | [^\s&;"]+ )  # in a connection string or a URL's query
    | (?<=://) [^/@\s]*:[^/\s]* (?=@)  # the user and password of a URL
    | \bA[KS]IA[A-Z0-9]{16}\b  # an AWS access key
    """,
    re.VERBOSE | re.IGNORECASE,
)


def redact(message: str) -> str:
    """Replace whatever has the form of a credential: `password=x` becomes `password=…`."""
    return _SECRET.sub(r"\g<label>…", message)
