"""A z-buffer for triangle meshes. Pixel centres lie at whole coordinates."""

import numpy as np


def rasterise(
    points: np.ndarray, depth: np.ndarray, triangles: np.ndarray, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """The nearest triangle at each pixel, and where in it the pixel lies.

    `points` is (vertices, 2) in pixels, `depth` is (vertices,) and larger is nearer. Returns triangle
    numbers (rows, columns), -1 on the background, and barycentric weights (rows, columns, 3).
    Both sides of a triangle are drawn.
    """
    height, width = shape
    corners = np.ascontiguousarray(triangles.T, np.intp)
    x, y, z = (np.asarray(values, np.float32)[corners] for values in (points[:, 0], points[:, 1], depth))
    left, columns = _span(x, width)
    top, rows = _span(y, height)
    dx, dy = x[1:] - x[0], y[1:] - y[0]
    area = dx[0] * dy[1] - dx[1] * dy[0]
    drawn = np.flatnonzero((columns > 0) & (rows > 0) & (np.abs(area) > 1e-9))

    # One candidate for every pixel of every triangle's bounding box.
    counts = (columns * rows)[drawn]
    triangle = np.repeat(drawn, counts)
    place = np.arange(len(triangle), dtype=np.int32) - np.repeat(
        counts.cumsum(dtype=np.int32) - counts, counts
    )
    row, column = np.divmod(place, columns[triangle])
    row += top[triangle]
    column += left[triangle]
    across, down = column.astype(np.float32) - x[0][triangle], row.astype(np.float32) - y[0][triangle]
    scale = 1 / area[triangle]
    second = (across * dy[1][triangle] - down * dx[1][triangle]) * scale
    third = (down * dx[0][triangle] - across * dy[0][triangle]) * scale
    slack = 1e-4  # so that rounding leaves no cracks between neighbours
    inside = np.flatnonzero((second >= -slack) & (third >= -slack) & (second + third <= 1 + slack))

    triangle, second, third = triangle[inside], second[inside], third[inside]
    pixel = row[inside].astype(np.intp) * width + column[inside]
    nearness = z[0][triangle] + second * (z[1] - z[0])[triangle] + third * (z[2] - z[0])[triangle]
    nearest = np.full(height * width, -np.inf, np.float32)
    np.maximum.at(nearest, pixel, nearness)
    seen = np.flatnonzero(nearness == nearest[pixel])
    pixel, second, third = pixel[seen], second[seen], third[seen]

    index = np.full(height * width, -1, np.intp)
    weights = np.zeros((height * width, 3), np.float32)
    index[pixel] = triangle[seen]
    weights[pixel] = np.stack([1 - second - third, second, third], axis=1)
    return index.reshape(shape), weights.reshape(height, width, 3)


def interpolate(
    vertex_values: np.ndarray, triangles: np.ndarray, index: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Spread values (vertices, ...) over `rasterise`'s pixels: (rows, columns, ...), 0 where empty."""
    values = np.asarray(vertex_values, np.float32)
    corners = values.reshape(len(values), -1).take(triangles.take(index, axis=0), axis=0)
    return np.einsum("...k,...kc->...c", weights, corners).reshape(index.shape + values.shape[1:])


def _span(coordinates: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """The first pixel that each triangle may cover along one axis, and how many."""
    first = np.ceil(coordinates.min(axis=0)).clip(0, limit).astype(np.int32)
    last = np.floor(coordinates.max(axis=0)).clip(-1, limit - 1).astype(np.int32)
    return first, last - first + 1
