# The office, in metres and degrees. `make world` turns it into maps/office.png, maps/office.yaml
# and worlds/models/office.sdf. The robot starts at (0, 0), in the lobby, facing along x.
resolution: 0.05
wall_height: 1.2  # low enough to look into the rooms

outer_wall:
  thickness: 0.2
  corners: [[-3, -3], [0, -3], [0, -7], [21, -7], [21, 7], [0, 7], [0, 3], [-3, 3]]

inner_walls:
  thickness: 0.1
  # Each door is [distance of its middle from the wall's start, width].
  walls:
    # North: meeting room, two offices and the library.
    - {from: [0, 3], to: [15, 3], doors: [[4.9, 1.1], [6.9, 1.0], [11.1, 1.0], [13.5, 1.1]]}
    - {from: [6, 3], to: [6, 7]}
    - {from: [9, 3], to: [9, 7]}
    - {from: [12, 3], to: [12, 7]}
    # South: open office and workshop.
    - {from: [0, -3], to: [21, -3], doors: [[2.2, 1.4], [10.8, 1.2], [13.6, 1.2], [19.6, 1.1]]}
    - {from: [12, -3], to: [12, -7], doors: [[2.0, 1.0]]}
    # East: the cafe, at the end of both corridors.
    - {from: [15, -3], to: [15, 7], doors: [[0.8, 1.2], [5.2, 1.2], [8.0, 1.0]]}
    # Middle: store and washroom, then a passage, then the server room.
    - {from: [4, 1.4], to: [10, 1.4], doors: [[4.0, 0.9]]}
    - {from: [4, -1.4], to: [10, -1.4], doors: [[1.5, 1.0]]}
    - {from: [4, -1.4], to: [4, 1.4]}
    - {from: [7, -1.4], to: [7, 1.4]}
    - {from: [10, -1.4], to: [10, 1.4]}
    - {from: [11.6, -1.4], to: [11.6, 1.4], doors: [[1.4, 1.0]]}
    - {from: [11.6, 1.4], to: [15, 1.4]}
    - {from: [11.6, -1.4], to: [15, -1.4]}

# A size is [length, width, height], or [diameter, height] for something round. A place is
# [x, y] or [x, y, yaw]. Everything is solid down to the floor, so the lidar sees what the map shows.
furniture:
  reception:
    size: [1.8, 0.6, 0.9]
    colour: [0.72, 0.52, 0.32]
    places: [[2.7, 0, 90]]
  sofa:
    size: [1.8, 0.7, 0.5]
    colour: [0.2, 0.42, 0.58]
    places: [[-1.5, 2.45], [-1.5, -2.45], [19.3, 6.45], [20.45, 5, 90]]
  plant:
    size: [0.5, 0.9]
    colour: [0.22, 0.55, 0.27]
    places: [[-2.5, 1.3], [-2.5, -1.3], [0.6, 2.55], [0.55, 6.45], [15.5, 6.45], [11.5, -6.45]]
  meeting_table:
    size: [2.8, 1.1, 0.75]
    colour: [0.72, 0.52, 0.32]
    places: [[2.8, 5.1]]
  desk:
    size: [1.4, 0.7, 0.75]
    colour: [0.86, 0.74, 0.56]
    places: [
      [8.2, 5.6], [9.8, 5.6],
      [1.35, -6.2, 90], [2.05, -6.2, 90], [4.55, -6.2, 90], [5.25, -6.2, 90],
      [7.75, -6.2, 90], [8.45, -6.2, 90], [5, -3.4], [6.5, -3.4], [8, -3.4],
    ]
  chair:
    size: [0.4, 0.45]
    colour: [0.85, 0.42, 0.2]
    places: [
      [1.9, 5.95], [2.8, 5.95], [3.7, 5.95], [1.9, 4.25], [2.8, 4.25], [3.7, 4.25],
      [8.2, 6.3], [9.8, 6.3],
      [0.65, -6.2], [2.75, -6.2], [3.85, -6.2], [5.95, -6.2], [7.05, -6.2], [9.15, -6.2],
      [5, -4.05], [6.5, -4.05], [8, -4.05],
      [16.95, 3.55], [18.05, 2.45], [18.9, 1.05], [18.9, -0.45], [16.7, -0.45], [16.7, 1.05],
    ]
  round_table:
    size: [0.9, 0.75]
    colour: [0.93, 0.9, 0.82]
    places: [[17.5, 3], [18.9, 0.3], [16.7, 0.3], [19, 5.1]]
  counter:
    size: [2.6, 0.6, 0.9]
    colour: [0.45, 0.5, 0.55]
    places: [[17.2, -2.65], [20.6, 2.2, 90]]
  shelf:
    size: [2.0, 0.4, 1.1]
    colour: [0.55, 0.38, 0.24]
    places: [
      [13.5, 6.7], [12.25, 5, 90], [8.75, 4.05, 90], [9.25, 4.05, 90],
      [5.5, 1.15], [4.25, -0.1, 90], [6.75, -0.1, 90],
      [13.5, -6.7], [15.7, -6.7], [17.9, -6.7], [20.7, -5.6, 90],
    ]
  cubicle:
    size: [1.2, 0.1, 1.1]
    colour: [0.6, 0.72, 0.78]
    places: [[8, -0.75, 90], [9, -0.75, 90]]
  rack:
    size: [0.6, 0.7, 1.1]
    colour: [0.2, 0.22, 0.26]
    places: [[13, 0.95], [13.7, 0.95], [14.4, 0.95], [13, -0.95], [13.7, -0.95], [14.4, -0.95]]
  workbench:
    size: [2.4, 0.9, 0.85]
    colour: [0.35, 0.5, 0.45]
    places: [[16.4, -4.75]]
  crate:
    size: [0.6, 0.6, 0.5]
    colour: [0.78, 0.62, 0.36]
    places: [[19.5, -6.2, 25]]
