"""Gabor jets (Lades et al. 1993) on a grid of blocks."""

from typing import Annotated

import numpy as np
from annotated_types import Ge, Le


def gabor(
    crops: np.ndarray,
    *,
    block: Annotated[int, Ge(1), Le(256)] = 8,
    scales: Annotated[int, Ge(1), Le(8)] = 5,
    orientations: Annotated[int, Ge(1), Le(16)] = 8,
) -> np.ndarray:
    """Magnitudes at block centres: (images, rows, columns) to (images, blocks, scales x orientations).

    Wavelengths start at 4 pixels and grow by half an octave; the envelope's deviation is one wavelength.
    Each jet has length 1, and the crop is taken to continue at its mean grey.
    """
    count, height, width = crops.shape
    images = (crops - crops.mean(axis=(1, 2), keepdims=True)).astype(np.float32)
    magnitudes = []
    for wavelength in 4 * 2 ** (np.arange(scales) / 2):
        for angle in np.pi * np.arange(orientations) / orientations:
            # A round envelope makes the filter separable, and only block centres are needed.
            down = _wave(height, block, wavelength, np.sin(angle))
            across = _wave(width, block, wavelength, np.cos(angle))
            interleaved = np.ascontiguousarray(across.T).view(np.float32)
            strips = (images.reshape(-1, width) @ interleaved).view(np.complex64)
            magnitudes.append(np.abs(down @ strips.reshape(count, height, -1)).reshape(count, -1))
    jets = np.stack(magnitudes, axis=2)
    return jets / np.maximum(np.linalg.norm(jets, axis=2, keepdims=True), 1e-6)


def _wave(pixels: int, block: int, wavelength: float, direction: float) -> np.ndarray:
    centres = np.arange(min(block, pixels) // 2, pixels, block)
    offsets = (np.arange(pixels) - centres[:, None]) / wavelength
    return (np.exp(-(offsets**2) / 2 + 2j * np.pi * direction * offsets) / wavelength).astype(np.complex64)
