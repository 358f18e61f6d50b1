"""One point of a sweep: a method with its options, and the crops and features that it is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from pose_bench import registry
from pose_bench.config.validation import FilePath, Section
from pose_bench.methods.base import Method


class Align(Section):
    mode: Annotated[
        Literal["none", "centre", "similarity", "affine", "frontal", "five-point"],
        BeforeValidator(lambda mode: "centre" if mode == "center" else mode),
    ] = "affine"
    size: Annotated[int, Field(ge=8, le=512)] = 100
    box: Annotated[int, Field(ge=8)] | None = None  # centre: the side that is cut out, in pixels
    width: Annotated[float, Field(ge=1, le=8)] = 2.2  # similarity, affine: in eye-to-mouth distances
    points: Literal["auto", "annotations", "detector", "landmarks"] = "auto"
    annotations: FilePath | None = None
    landmark_model: FilePath | None = None
    fill: bool = True  # frontal: fill the hidden side by symmetry
    mask: Literal["none", "face", "surroundings"] = "none"
    colour: bool = False

    @property
    def uses_anchors(self) -> bool:
        return self.mode in ("similarity", "affine") or self.mask == "face"

    @property
    def uses_landmarks(self) -> bool:
        for_anchors = self.uses_anchors and self.points == "landmarks"
        return for_anchors or self.mode == "frontal" or self.mask == "surroundings"


@dataclass(frozen=True)
class Component:
    """A feature or a method, with every option resolved."""

    kind: registry.Kind
    name: str
    options: Mapping[str, Any]
    folder: Path | None = None  # where the user's module may lie

    @property
    def target(self) -> Callable[..., Any]:
        target: Callable[..., Any] = registry.find(self.kind, self.name, self.folder)
        return target

    @property
    def built_in(self) -> bool:
        return self.name in registry.BUILT_IN[self.kind]

    @property
    def short_name(self) -> str:
        return self.name.rpartition(":")[2]


@dataclass(frozen=True)
class Channel:
    """A crop, and the feature taken from it."""

    align: Align
    feature: Component

    def describe(self) -> dict[str, Any]:
        feature = {"name": self.feature.name, **self.feature.options}
        return {"align": self.align.model_dump(), "feature": feature}


@dataclass(frozen=True)
class Setting:
    label: str  # its key under `methods`
    method: Component
    channels: tuple[Channel, ...]  # the method runs on each, and their scores are averaged
    pca: Literal["exact", "approximate"] = "exact"

    def build(self) -> Method:
        method: Method = self.method.target(**self.method.options)
        return method

    def describe(self) -> dict[str, Any]:
        return {
            "method": self.method.name,
            "options": dict(self.method.options),
            "channels": [channel.describe() for channel in self.channels],
            "pca": self.pca,
        }
