# A 1.8 x 0.9 m forklift that cannot turn on the spot, and reverses.
# Pass this file as params_file. config/planner.yaml lists every other parameter.
/**:
  ros__parameters:
    # Of the base frame, which lies midway between the wheels that do not steer: the wheelbase
    # over the tangent of the greatest steering angle. The planner, the follower and the kinematic
    # robot all read it.
    minimum_turning_radius: 1.0
    # How far it drives, at the follower's max_speed, while it steers from straight to full lock.
    # All three read this too.
    steering_distance: 0.5

/**/astar_planner:
  ros__parameters:
    # The corners in the base frame, in metres, with the forks and the widest load.
    footprint: "[[1.4, 0.45], [-0.4, 0.45], [-0.4, -0.45], [1.4, -0.45]]"
    # Kept clear all round it: the controller's tracking error plus the localisation error.
    footprint_padding: 0.05
    allow_reversing: true
    # A metre backwards costs as much as this many forwards. Raise it to reverse only when it must.
    reverse_penalty: 2.0
    # Extra cost reaches this far from obstacles: past the front corners, 1.47 m from the base.
    inflation_radius: 1.55
