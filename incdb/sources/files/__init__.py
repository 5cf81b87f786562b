"""Files on disk and in object storage: how they are reached, listed and scanned."""
