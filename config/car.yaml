# A 0.55 x 0.3 m car with Ackermann steering, which only drives forwards.
# Pass this file as params_file. config/planner.yaml lists every other parameter.
/**:
  ros__parameters:
    # Of the base frame, in the middle of the rear axle: the wheelbase over the tangent of the
    # greatest steering angle. The planner, the follower and the kinematic robot all read it.
    minimum_turning_radius: 0.8
    # How far it drives, at the follower's max_speed, while it steers from straight to full lock.
    # All three read this too.
    steering_distance: 0.5

/**/astar_planner:
  ros__parameters:
    # The body's corners in the base frame, in metres: x is forwards and y to the left.
    footprint: "[[0.45, 0.15], [-0.1, 0.15], [-0.1, -0.15], [0.45, -0.15]]"
    # Kept clear all round it: the controller's tracking error plus the localisation error.
    footprint_padding: 0.05
    # true allows three-point turns and parallel parking.
    allow_reversing: false
    # Extra cost reaches this far from obstacles.
    inflation_radius: 0.7
