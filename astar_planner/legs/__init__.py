"""From one stop of a trip to the next: what both leg planners share, and a folder for each."""
