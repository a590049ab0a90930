"""Pictures of the particles themselves, still and moving."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import EllipseCollection
from matplotlib.figure import Figure
from PIL import Image

from simcore.plotting.scenery import Pistons


class Film(NamedTuple):
    """A figure, and a function that sets it to one frame and returns the artists that changed."""

    figure: Figure
    frames: int
    show: Callable[[int], list[Any]]

    def save(self, path: Path) -> None:
        """Write a GIF. The background is drawn once, which is most of the work."""
        canvas = FigureCanvasAgg(self.figure)
        self.figure.set_dpi(90)
        for artist in self.show(0):
            artist.set_animated(True)
        canvas.draw()
        background = canvas.copy_from_bbox(self.figure.bbox)
        images: list[Image.Image] = []
        for frame in range(self.frames):
            canvas.restore_region(background)
            for artist in self.show(frame):
                self.figure.draw_artist(artist)
            image = Image.fromarray(np.array(canvas.buffer_rgba())[..., :3])
            images.append(image.quantize(96, Image.Quantize.FASTOCTREE))
        pauses = [700, *[70] * (self.frames - 2), 1200][: self.frames]
        images[0].save(
            path, "GIF", save_all=True, append_images=images[1:], duration=pauses, loop=0
        )


class Box:
    """A panel that shows particles to scale. Spheres are seen along z."""

    def __init__(self, axes: Axes, point: Mapping[str, Any], **colouring: Any) -> None:
        """`point` has the sides that are shown, as `box_x` and `box_y`."""
        axes.set(xlim=(0, point["box_x"]), ylim=(0, point["box_y"]), xticks=[], yticks=[], aspect=1)
        axes.spines[:].set_visible(True)
        self._axes = axes
        self._least = max(point["box_x"], point["box_y"]) / 160  # or specks would vanish
        self.disks = EllipseCollection(
            [], [], 0, units="xy", offset_transform=axes.transData, linewidths=0, **colouring
        )
        axes.add_collection(self.disks)
        self._pistons = Pistons(axes)

    def show(self, frame: pd.DataFrame, colour: Any, title: str) -> list[Any]:
        """Draw a frame's rows, coloured by the values `colour`. Returns what changed."""
        order = np.argsort(frame["z"].to_numpy()) if "z" in frame else np.arange(len(frame))
        diameters = np.maximum(2 * frame["radius"].to_numpy()[order], self._least)
        self.disks.set_offsets(frame[["x", "y"]].to_numpy()[order])
        self.disks.set_widths(diameters)
        self.disks.set_heights(diameters)
        self.disks.set_array(np.asarray(colour)[order])
        if "box_x" in frame:
            self._pistons.move(*frame[["box_x", "box_y"]].iloc[0])
        return [self._pistons.patch, self.disks, self._axes.set_title(title, fontsize=9.5, y=1.0)]
