"""A live window: the moving particles, their speeds against Maxwell's law, and the pressure."""

import math
import signal
import time
from collections import deque
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.backends import backend_registry
from matplotlib.collections import EllipseCollection
from matplotlib.figure import Figure

from simcore.engines.base import Engine
from simcore.errors import PistonJamError
from simcore.measure.frames import scenery
from simcore.measure.observables import reduced_speeds
from simcore.model.state import State
from simcore.plotting.colours import species_colours
from simcore.plotting.faces import draw_faces, unwalled_faces
from simcore.plotting.scenery import Pistons, draw_scenery
from simcore.theory.distributions import maxwell_density

_KEYS = "space: pause    r: reverse    d: displace a particle    q: quit"
_SECONDS_PER_FRAME = 1 / 30
_SHIFT = 0.01  # diameters
_TRIES = 20
_SPEED_EDGES = np.linspace(0, 4.5, 31)  # in units of sqrt(T / m)
_HISTOGRAM_FRAMES = 40  # averaged, to steady the bars
_PRESSURE_FRAMES = 2000
_BLUE, _ORANGE = "#0072B2", "#D55E00"


def require_display() -> None:
    """Refuse to go on where matplotlib cannot open a window."""
    try:
        plt.switch_backend(mpl.get_backend())
        toolkit = backend_registry.resolve_backend(mpl.get_backend())[1]
    except ImportError:
        toolkit = None
    if toolkit is None:
        raise ValueError(
            "there is no display for a live window (it needs a screen, and Tk or Qt). "
            "A study of kind evolve makes a film instead: run `snakemake --cores 8` "
            "and open results/report.html"
        )


def watch(engine: Engine) -> None:
    """Show `engine` running, until the window is closed."""
    # By default matplotlib keeps r, and most other letters, for itself.
    keymaps: Any = {k: [] for k in mpl.rcParams if k.startswith("keymap.") and k != "keymap.quit"}
    with mpl.rc_context({**keymaps, "toolbar": "none"}):
        figure = plt.figure(figsize=(11, 6.4))
        scene, keys = Scene(engine, figure), deque[str]()
        figure.canvas.mpl_connect("key_press_event", lambda event: keys.append(event.key or ""))
        plt.show(block=False)
        try:
            while plt.fignum_exists(figure.number):
                due = time.monotonic() + _SECONDS_PER_FRAME
                while keys:
                    scene.press(keys.popleft())
                scene.step()
                _handle_events(figure)
                time.sleep(max(0.0, due - time.monotonic()))
        finally:
            plt.close(figure)


def _handle_events(figure: Figure) -> None:
    """Handle window events. Ctrl-C waits, as toolkits swallow a callback's exception."""
    caught: list[int] = []
    previous = signal.signal(signal.SIGINT, lambda number, _: caught.append(number))
    try:
        figure.canvas.flush_events()
    finally:
        signal.signal(signal.SIGINT, previous)
    if caught:
        raise KeyboardInterrupt


class Scene:
    """The three panels, and what the keys do. Spheres are seen along z."""

    def __init__(self, engine: Engine, figure: Figure) -> None:
        self.engine, self.figure, self.paused = engine, figure, False
        state = engine.state
        setup = engine.setup
        speed = max(
            math.sqrt(np.mean(state.speeds**2)) * (state.temperature > 0),
            math.sqrt(math.hypot(*setup.gravity or ()) * state.box.max()),
            *(face.top_speed for face in setup.walls.values()),
        )
        if speed == 0:
            raise ValueError("every particle is at rest, so there is nothing to watch")
        # Every frame lasts as long, so that a reversed gas retraces the same pictures.
        stride = max(0.4 * state.radius.min(), state.box.min() / 250)
        self._step = float(stride / speed)
        self._note, self._reversed = "", False
        self._random = np.random.default_rng(1)
        self._colours: list[Any] = [_BLUE] * len(state)
        if state.species is not None:
            colours = species_colours(set(state.species))
            self._colours = [colours.get(name, _BLUE) for name in state.species]
        self._histograms: deque[np.ndarray] = deque(maxlen=_HISTOGRAM_FRAMES)
        self._pressures: deque[tuple[float, float]] = deque(maxlen=_PRESSURE_FRAMES)

        self._axes = figure.subplot_mosaic(
            [["box", "speeds"], ["box", "pressure"]],
            width_ratios=[3, 2],
            gridspec_kw={"left": 0.06, "right": 0.98, "top": 0.93, "bottom": 0.13, "hspace": 0.35},
        )
        figure.supxlabel(_KEYS, fontsize="medium")
        self._draw_box(state)
        self._draw_speeds(state)
        self._draw_pressure(state)
        self._update()

    def _draw_box(self, state: State) -> None:
        axes, diameter = self._axes["box"], np.maximum(2 * state.radius, state.box.max() / 200)
        axes.set(xlim=(0, state.box[0]), ylim=(0, state.box[1]), xlabel="x", ylabel="y", aspect=1)
        self._particles = EllipseCollection(
            diameter,
            diameter,
            0,
            units="xy",
            offset_transform=axes.transData,
            facecolors=self._colours,
        )
        axes.add_collection(self._particles, autolim=False)
        draw_scenery(axes, scenery(self.engine.setup, state.box.tolist(), state.periodic.tolist()))
        draw_faces(axes, unwalled_faces(self.engine.setup, state.periodic.tolist()))
        self._pistons = Pistons(axes)

    def _follow_pistons(self, state: State) -> None:
        axes = self._axes["box"]
        for axis in {0, 1}.intersection(self.engine.setup.moving_axes):
            shown = (axes.get_xlim, axes.get_ylim)[axis]()[1]
            if shown < 1.02 * state.box[axis]:
                (axes.set_xlim, axes.set_ylim)[axis](0, 1.15 * state.box[axis])
        self._pistons.move(*state.box[:2], *self.engine.face_positions[:2, 0])

    def _draw_speeds(self, state: State) -> None:
        axes, speed = self._axes["speeds"], np.linspace(0, _SPEED_EDGES[-1], 200)
        maxwell = maxwell_density(speed, state.dimensions)
        self._bars = axes.stairs(0 * _SPEED_EDGES[1:], _SPEED_EDGES, fill=True, color=_BLUE)
        axes.plot(speed, maxwell, color=_ORANGE, label="Maxwell")
        axes.set(xlim=(0, speed[-1]), ylim=(0, 1), xlabel="speed / √(T/m)", ylabel="density")
        axes.legend(loc="upper right", frameon=False)

    def _draw_pressure(self, state: State) -> None:
        axes, density = self._axes["pressure"], getattr(self.engine, "weight", 1) / state.volume
        self._ideal = density * len(state) * state.temperature
        (self._curve,) = axes.plot([], [], color=_BLUE, label="mean since the start")
        label = "ideal gas" if self.engine.setup.isolated else "ideal gas at first"
        axes.axhline(self._ideal, color=_ORANGE, label=label)
        axes.set(xlabel="time", ylabel="pressure")
        axes.legend(loc="lower right", frameon=False)

    def press(self, key: str) -> None:
        """Act on a key."""
        if key == " ":
            self.paused = not self.paused
        elif key == "r" and self.engine.setup.shear_rate:
            self._note = "a sheared gas cannot be reversed"
        elif key == "r":
            self.engine.reverse()
            self._reversed = not self._reversed
        elif key == "d":
            self._displace()
        self._update()

    def step(self) -> None:
        """Move on by one frame, unless paused."""
        if not self.paused:
            try:
                self.engine.advance(self._step)
            except PistonJamError:
                self.paused, self._note = True, "the piston has jammed the gas"
            self._pressures.append((self.engine.time, self.pressure()))
            self._update()

    def pressure(self) -> float:
        """Return the mean pressure so far: on the walls, or without any from the virial."""
        engine, state = self.engine, self.engine.state
        if engine.time == 0:
            return math.nan
        if state.periodic.all():
            virial = engine.virial / (state.dimensions * engine.time)
            kinetic = getattr(engine, "weight", 1) * len(state) * state.temperature
            return (kinetic + virial) / state.volume
        area = float(np.sum(2 * state.volume / state.box[~state.periodic]))
        return engine.wall_impulse / (area * engine.time)

    def _displace(self) -> None:
        state = self.engine.state
        for index in self._random.integers(len(state), size=_TRIES):
            offset = self._random.standard_normal(state.dimensions)
            offset *= _SHIFT * 2 * state.radius[index] / np.linalg.norm(offset)
            try:
                self.engine.displace(index, offset)
            except ValueError:
                continue
            self._colours[index] = _ORANGE
            self._particles.set_facecolor(self._colours)
            self._note = f"displaced row {index + 1}"
            return
        self._note = "no room to displace"

    def _update(self) -> None:
        state = self.engine.state
        self._particles.set_offsets(state.positions[:, :2])
        if self.engine.setup.reservoirs and hasattr(self.engine, "remaining"):
            sizes, colours = 2 * state.radius, [self._colours[k] for k in self.engine.remaining]
            self._particles.set(widths=sizes, heights=sizes, facecolor=colours)
        self._follow_pistons(state)
        reduced = reduced_speeds(state, state.temperature)
        self._histograms.append(np.histogram(reduced, _SPEED_EDGES)[0] / len(state))
        self._bars.set_data(np.mean(self._histograms, axis=0) / np.diff(_SPEED_EDGES))
        if self._pressures:
            times, pressures = np.transpose(self._pressures)
            self._curve.set_data(times, pressures)
            self._axes["pressure"].set(
                xlim=(times[0] - self._step, times[-1] + self._step),
                ylim=(0, 1.5 * np.fmax(self._ideal, pressures[-1]) or 1.0),
            )
        self._axes["box"].set_title(
            f"time {self.engine.time:.4g}, {self.engine.collisions:,} collisions"
        )
        status = ["paused" if self.paused else "running", "reversed" * self._reversed, self._note]
        if manager := self.figure.canvas.manager:
            manager.set_window_title(f"simcore: {', '.join(filter(None, status))}")
            self.figure.canvas.draw_idle()
