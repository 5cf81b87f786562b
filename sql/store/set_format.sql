-- Records the format that the state has been brought to, and by which release.
UPDATE {format} SET format = $format, release = $release
