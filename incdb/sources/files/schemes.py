"""The file system that holds an address."""

from incdb.sources.files.access import Access, is_remote
from incdb.sources.files.disk import Disk
from incdb.sources.files.filesystem import FileSystem
from incdb.sources.files.object_storage import Objects


def filesystem_of(address: str, access: Access) -> FileSystem:
    return Objects(address, access) if is_remote(address) else Disk()
