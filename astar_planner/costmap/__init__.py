"""What each cell costs, and what the robot would hit."""
