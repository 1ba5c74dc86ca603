# Merge these lines into your Nav2 parameter file.
bt_navigator:
  ros__parameters:
    default_nav_to_pose_bt_xml: $(find-pkg-share astar_planner)/behavior_trees/navigate_to_pose.xml
    default_nav_through_poses_bt_xml: $(find-pkg-share astar_planner)/behavior_trees/navigate_through_poses.xml
    default_server_timeout: 500  # ms to acknowledge a goal; Nav2's 20 is tight for Python
    wait_for_service_timeout: 10000  # ms for this planner to come up

global_costmap:
  global_costmap:
    ros__parameters:
      # The planner sees an obstacle only once the costmap is published.
      update_frequency: 5.0
      publish_frequency: 5.0
      always_send_full_costmap: true
