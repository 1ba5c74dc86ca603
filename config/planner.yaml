# The planner's parameters, at their defaults. Copy this file and pass it as params_file.
# Every one can also be changed while the node runs.
/**/astar_planner:
  ros__parameters:
    # Hard clearance: the body plus the controller's tracking error. 0 makes it a point. In m.
    robot_radius: 0.22
    # The body as a polygon in the base frame, [[x, y], ...]. It replaces robot_radius.
    footprint: ""
    # Hard clearance round that polygon, for tracking error. In m.
    footprint_padding: 0.05
    # 0 means that the robot can turn on the spot. In m.
    minimum_turning_radius: 0.0
    # With a turning radius: how far it drives while steering from straight to full lock. In m.
    steering_distance: 0.5
    # With a turning radius: the share of full lock that is left to the controller, given room.
    steering_reserve: 0.1
    # Whether a path may have stretches driven backwards.
    allow_reversing: false
    # How many times more those cost.
    reverse_penalty: 2.0
    # Whether the base is holonomic, and may move sideways.
    allow_sideways: false
    # How many times more a metre sideways costs.
    sideways_penalty: 2.0
    # The controller's, for which a round robot's path swings wide. 0 turns that off. In m.
    lookahead_distance: 0.6
    # Whether the controller stops for a turn on the spot in mid-path. If not, avoid them.
    stops_to_turn: true
    # Extra cost reaches this far from obstacles. At or below robot_radius there is none. In m.
    inflation_radius: 0.7
    # How fast that cost decays with distance. In 1/m.
    cost_scaling_factor: 3.0
    # Weight of that cost against distance. 0 gives the shortest path.
    cost_travel_multiplier: 2.0
    # Map values from here up are obstacles.
    occupied_threshold: 51
    # Keepout mask values from here up are forbidden. Lower ones add cost.
    keepout_threshold: 65
    # Whether the robot may enter unknown cells. If not, they and the map's edge are walls.
    allow_unknown: false
    # The map is already inflated: 100 is an obstacle, 99 margin, 1 to 98 closeness.
    map_is_costmap: false
    # How far a goal that cannot be reached may be moved. 0 is strict. In m.
    goal_tolerance: 0.25
    # How far the robot may travel to leave the margin or unknown cells that it starts in. In m.
    start_tolerance: 0.5
    # Straighten the path and round its corners.
    smooth: true
    # Largest distance between poses. In m.
    path_spacing: 0.05
    # End with the approach heading, not the goal's yaw.
    use_final_approach_orientation: false
    # Replan when the robot is this far from the path. In m.
    stray_distance: 0.5
    # Leave a valid route only for one that saves this share of its cost.
    replan_gain: 0.15
    # This last stretch runs straight along the goal's heading. In m.
    approach_distance: 0.0
    # The opposite of the goal's heading will do too.
    bidirectional_goal: false
    # Whether a shaped robot passes via points at their yaws.
    use_via_headings: true
    # Deadline for one plan. In s.
    max_planning_time: 5.0
    # Neighbours of a cell. One of 8, 4.
    connectivity: 8
    # auto is the fastest exact search; the others give the textbook search, with no pruning. One of
    # auto, octile, euclidean, manhattan, none.
    heuristic: auto
    # With a route graph: how many times more it costs to travel off the lanes.
    off_lane_weight: 4.0
    # Where the robot would overlap this width of a one-way lane, it may not go against it. In m.
    lane_width: 1.0
    # Memory for the landmark tables. 0 builds none. In MB.
    max_table_memory: 256
    # Where the robot's pose comes from. One of tf, odom, initialpose.
    start_source: tf
    # The robot's frame in TF.
    robot_base_frame: base_link
    # A pose or transform older than this is stale. In s.
    pose_timeout: 2.0
    # The goal is reached this near the path's end. In m.
    arrival_distance: 0.05
    # The goal is reached this near its heading. In rad.
    arrival_angle: 0.1
    # How long a goal waits for a way to open, or for the robot to make progress. In s.
    patience: 60.0
    # How long the robot waits for a live obstacle to clear before it takes a much longer way. In s.
    detour_wait: 5.0
    # Go on past a waypoint that cannot be reached, and report it.
    skip_blocked_waypoints: false
    # Mark the obstacles that the lidars see.
    use_scan: false
    # The lidars' topics, with use_scan. Each must deliver.
    scan_topics: ["scan"]
    # PointCloud2 topics whose obstacles are marked. Each must deliver.
    # [""] stands for none, since an empty list has no type in ROS.
    cloud_topics: [""]
    # The lidar's x, y and yaw on the robot, where TF does not have it.
    scan_offset: [0.0, 0.0, 0.0]
    # The lidar says 0 or NaN where nothing is in range, so such a beam is free.
    scan_invalid_is_free: false
    # The robot may go and look again at a mark that has been out of sight for this long. In s.
    scan_persistence: 10.0
    # A sensor with no usable scan or cloud for this long stops the robot. In s.
    scan_timeout: 1.0
    # Hits further from the sensor clear marks but make none. In m.
    obstacle_max_range: 3.0
    # A cloud's points below this are the floor. In m.
    min_obstacle_height: 0.1
    # The robot passes under a cloud's points above this. In m.
    max_obstacle_height: 2.0
    # Without a footprint: hits within this, and robot_radius, are the robot itself. In m.
    body_radius: 0.17
    # With map_is_costmap: no costmap for this long, or no update after a clear, is a fault. In s.
    costmap_timeout: 5.0
    # Plan nothing until a mask has come on `keepout_mask`.
    use_keepout_mask: false
    # A GeoJSON file of lanes to follow, in the map's frame.
    route_graph: ""
    # A GeoJSON file of one-way and costly zones, in the map's frame.
    zones: ""
    # Serve Nav2's two planning actions.
    serve_nav2_actions: false
    # Serve NavigateToPose and NavigateThroughPoses, for a robot without Nav2.
    serve_navigation_actions: false
