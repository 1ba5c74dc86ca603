# A stockroom with room for the forklift, in the format of office.yaml.
# The empty slot in the north row is 1.2 m wide. The forklift parks in it at (7, 2.7), facing north.
resolution: 0.05
wall_height: 1.2

outer_wall:
  thickness: 0.2
  corners: [[-3, -6.5], [13, -6.5], [13, 4.5], [-3, 4.5]]

inner_walls:
  thickness: 0.1
  walls: []

furniture:
  pallet:
    size: [1.0, 1.2, 0.9]
    colour: [0.78, 0.62, 0.36]
    places: [
      [2.3, 3.7], [3.5, 3.7], [4.7, 3.7], [5.9, 3.7], [8.1, 3.7], [9.3, 3.7], [10.5, 3.7],
      [-2.2, -4.5, 90], [-2.2, -5.7, 90],
    ]
  rack:
    size: [6.0, 1.0, 1.1]
    colour: [0.2, 0.42, 0.58]
    places: [[6, -2.2]]
  pillar:
    size: [0.4, 1.2]
    colour: [0.6, 0.62, 0.65]
    places: [[3.5, 0.2]]
