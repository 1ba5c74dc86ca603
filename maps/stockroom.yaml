# Made from worlds/stockroom.yaml by `make world`. The robot starts at (0, 0).
image: stockroom.png
mode: trinary
resolution: 0.05
origin: [-3.5, -7.0, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
