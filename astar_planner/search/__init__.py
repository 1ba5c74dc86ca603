"""A* on grids and graphs, and the tables that speed it up."""
