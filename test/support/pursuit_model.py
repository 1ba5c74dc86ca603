"""An independent model of regulated pure pursuit, to judge paths by where a robot would drive."""

import cmath

import numpy as np

LOOKAHEAD, STEP, ARRIVED = 0.6, 0.025, 0.25


def pursued(poses, yaw=None):
    """The track, N x 2, of a robot that steers along the arc to a point 0.6 m ahead."""
    line = poses[:, 0] + 1j * poses[:, 1]
    track, carrot = [line[0]], 0
    while carrot < len(line) - 1 or abs(line[-1] - track[-1]) > ARRIVED:
        while carrot < len(line) - 1 and abs(line[carrot] - track[-1]) < LOOKAHEAD:
            carrot += 1
        away, direction = cmath.polar(line[carrot] - track[-1])
        bearing = 0 if yaw is None else cmath.phase(cmath.rect(1, direction - yaw))
        bearing = min(max(bearing, -np.pi / 4), np.pi / 4)  # it turns on the spot down to this
        yaw = direction - bearing + 2 * STEP * np.sin(bearing) / away
        track.append(track[-1] + cmath.rect(STEP, yaw))
    return np.column_stack([np.real(track), np.imag(track)])
