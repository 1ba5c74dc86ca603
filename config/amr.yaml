# A 1.0 x 0.6 m differential-drive robot that turns on the spot, about its middle.
# Pass this file as params_file. config/planner.yaml lists every other parameter.
/**/astar_planner:
  ros__parameters:
    # The body's corners in the base frame, in metres: x is forwards and y to the left.
    footprint: "[[0.5, 0.3], [-0.5, 0.3], [-0.5, -0.3], [0.5, -0.3]]"
    # Kept clear all round it: the controller's tracking error plus the localisation error.
    footprint_padding: 0.05
    # It backs away from a wall, or out of an aisle that is too narrow to turn in. Set this to
    # false if it has no sensor that looks backwards.
    allow_reversing: true
    # A metre backwards costs as much as this many forwards, which makes reversing a last resort.
    reverse_penalty: 20.0
    # Extra cost reaches this far from obstacles, which keeps it in the middle of an aisle.
    inflation_radius: 0.7
