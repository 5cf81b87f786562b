"""The store that holds an address."""

from incdb.sources.access import Access, is_remote
from incdb.sources.disk import Disk
from incdb.sources.objects import Objects
from incdb.sources.store import Store


def store_of(address: str, access: Access) -> Store:
    return Objects(address, access) if is_remote(address) else Disk()
