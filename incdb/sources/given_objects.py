"""Keep the Python objects that were given as sources, for as long as something can read them."""

from collections.abc import Container
from uuid import uuid4
from weakref import WeakKeyDictionary


class _Address(str):
    """A frame stays in memory as long as this object does. A copy of the text does not keep it."""


class GivenObjects:
    """Data frames and Iceberg tables, by the addresses of their locations.

    A query keeps its frame in memory by holding the address that `add_frame` returned. A view has
    only a stored copy of that text, so its addresses are held here, by `keep_for_views`.
    """

    def __init__(self) -> None:
        self._frames: WeakKeyDictionary[_Address, object] = WeakKeyDictionary()
        self._of_views: list[_Address] = []
        self.tables: dict[str, object] = {}
        """Iceberg tables hold no rows, so they are kept until the connection is closed."""

    @property
    def has_frames(self) -> bool:
        return bool(self._frames)

    def add_frame(self, frame: object) -> str:
        """Returns the frame's address, which is the same one if the frame is already kept."""
        known = (address for address, kept in self._frames.items() if kept is frame)
        address = next(known, _Address(uuid4().hex))
        self._frames[address] = frame
        return address

    def frame(self, address: str) -> object | None:
        return self._frames.get(_Address(address))

    def keep_for_views(self, addresses: Container[str]) -> None:
        """Keep the frames at these addresses, instead of those that the views read before."""
        self._of_views = [address for address in self._frames if address in addresses]

    def clear(self) -> None:
        self._frames.clear()
        self.tables.clear()
