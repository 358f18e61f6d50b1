"""A deep reference: nearest neighbour on a face network's embeddings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

from pose_bench.methods.baselines import Nearest


@dataclass(kw_only=True)
class Embedding(Nearest):
    """Embeddings from an ONNX face model (by default SFace), or from a file made elsewhere."""

    config_defaults: ClassVar[dict[str, Any]] = {"align": {"mode": "five-point", "size": 112, "colour": True}}

    file: Path | None = None  # embeddings computed elsewhere; no model is run
    model: Path | None = None  # an ONNX file; otherwise `hub` is fetched
    hub: str = "opencv/face_recognition_sface/face_recognition_sface_2021dec.onnx"
    sha256: str | None = None
    channels: Literal["rgb", "bgr"] = "rgb"
    mean: float = 0.0  # the network is given (level - mean) / std
    std: float = 1.0

    @property
    def source_name(self) -> str:
        return Path(self.file or self.model or self.hub).stem
