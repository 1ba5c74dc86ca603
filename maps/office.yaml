# Made from worlds/floor_plan.yaml by `make world`. (0, 0) is free floor in the lobby.
image: office.png
mode: trinary
resolution: 0.05
origin: [-3.5, -7.5, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
