# Made from worlds/office.yaml by `make world`. The robot starts at (0, 0).
image: office.png
mode: trinary
resolution: 0.05
origin: [-3.5, -7.5, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
