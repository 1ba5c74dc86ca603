# A 0.8 x 0.5 m robot on mecanum wheels, which drives in any direction, and turns as it does.
# Pass this file as params_file. config/planner.yaml lists every other parameter.
/**:
  ros__parameters:
    # The base obeys linear.y. The planner, the follower and the kinematic robot all read this.
    allow_sideways: true

/**/astar_planner:
  ros__parameters:
    # The body's corners in the base frame, in metres: x is forwards and y to the left.
    footprint: "[[0.4, 0.25], [-0.4, 0.25], [-0.4, -0.25], [0.4, -0.25]]"
    # Kept clear all round it: the controller's tracking error plus the localisation error.
    footprint_padding: 0.05
    allow_reversing: true
    # A metre sideways or backwards costs as much as this many forwards.
    sideways_penalty: 2.0
    reverse_penalty: 2.0
    # Extra cost reaches this far from obstacles.
    inflation_radius: 0.7
