"""The steps from a round robot's grid path to evenly spaced curves."""
