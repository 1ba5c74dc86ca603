"""From a map to cell codes, weights, regions and one-way rules."""
