"""The file system that holds an address."""

from incdb.sources.access import Access, is_remote
from incdb.sources.disk import Disk
from incdb.sources.filesystem import FileSystem
from incdb.sources.objects import Objects


def filesystem_of(address: str, access: Access) -> FileSystem:
    return Objects(address, access) if is_remote(address) else Disk()
