"""Files in and out: maps, route graphs, parameter files and pictures."""
