# Built by `make test-nav2` alone. COLCON_IGNORE keeps it from shadowing the real nav2_msgs.
cmake_minimum_required(VERSION 3.20)
project(nav2_msgs)

set(field_packages builtin_interfaces geometry_msgs nav_msgs std_msgs)
foreach(package ament_cmake rosidl_default_generators ${field_packages})
  find_package(${package} REQUIRED)
endforeach()

rosidl_generate_interfaces(${PROJECT_NAME}
  action/ComputePathThroughPoses.action
  action/ComputePathToPose.action
  action/NavigateThroughPoses.action
  action/NavigateToPose.action
  srv/ClearCostmapAroundRobot.srv
  srv/ClearEntireCostmap.srv
  srv/LoadMap.srv
  DEPENDENCIES ${field_packages}
)
ament_package()
