"""From maps, files and scans to snapshots, with any input that has failed."""
