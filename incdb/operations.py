"""Looking after all of a database's views at once."""

from incdb.session import Session


class Operations:
    """The part of `Database` that schedulers and monitors use."""

    _session: Session
