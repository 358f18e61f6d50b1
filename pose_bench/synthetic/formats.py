"""Synthetic pictures and landmarks in the real databases' file formats."""

import bz2
import io

import numpy as np
from PIL import Image, PngImagePlugin

from pose_bench.datasets.provenance import MARK


def encode_image(picture: np.ndarray, name: str, palette: bool) -> bytes:
    """The file that `name` asks for, with the mark of a synthetic image in its header."""
    if name.endswith(".bz2"):
        return bz2.compress(encode_image(picture, name.removesuffix(".bz2"), palette), 1)
    if name.endswith(".pgm"):
        return f"P5\n# {MARK}\n{picture.shape[1]} {picture.shape[0]}\n255\n".encode() + picture.tobytes()
    file = io.BytesIO()
    if name.endswith(".tif"):
        # The palette runs from white to black, so a reader that ignores it gets a negative.
        image = Image.fromarray(255 - picture if palette else picture)
        if palette:
            image.putpalette(np.arange(255, -1, -1, dtype=np.uint8).repeat(3).tobytes())
        image.save(file, "TIFF", description=MARK)
    elif name.endswith(".png"):
        text = PngImagePlugin.PngInfo()
        text.add_text("Comment", MARK)
        Image.fromarray(picture).save(file, "PNG", pnginfo=text, compress_level=1)
    else:
        Image.fromarray(picture).save(file, "JPEG", comment=MARK, quality=90)
    return file.getvalue()


def annotation_text(name: str, image_name: str, landmarks: np.ndarray) -> str:
    """The content of the annotation file `name`, or one row of it, for Idiap's eight (x, y) points."""
    if name.endswith(".gnd"):
        keys = ("right_eye", "left_eye", "nose_tip", "mouth_center")
        points = [*landmarks[:3], landmarks[3:5].mean(axis=0)]
        return "".join(f"{key}_coords= {x:.2f} {y:.2f}\n" for key, (x, y) in zip(keys, points, strict=True))
    if name.endswith(".csv"):
        return ",".join([image_name, *(f"{value:.2f}" for value in landmarks[:5].flat)]) + "\n"
    lines = [f"{x:.2f} {y:.2f}\n" for x, y in landmarks]
    if name.endswith(".tem"):
        return "".join(["5\n", *lines[:5], "0\n"])  # five points and no curves
    return "".join(["8\n", *lines])
