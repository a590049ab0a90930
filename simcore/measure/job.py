"""A simulation job: one point's parameters, engines, steps and tables."""

import math
import warnings
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from simcore.engines import engine_class
from simcore.engines.base import Engine
from simcore.initial.start import Start
from simcore.measure.journal import Journal, Memory, Values
from simcore.measure.log import log
from simcore.measure.progress import Progress
from simcore.model.geometry import AXES
from simcore.model.setup import Setup
from simcore.model.state import State
from simcore.storage.tables import TableFolder
from simcore.theory.scales import Scales

_STEP_SECONDS = 0.5  # a long advance is cut into steps of about this much computing


class JobKeys(Protocol):
    """The members that a job needs of its point's keys."""

    engine: str
    seed: int
    replicates: int

    @property
    def origin(self) -> tuple[float, float, float]: ...

    def engine_options(self) -> dict[str, Any]: ...

    def setup(self, scales: Scales) -> Setup: ...


P = TypeVar("P", bound=JobKeys, covariant=True)


class Job(Generic[P]):
    """One sweep point being simulated.

    Read or change an engine only through `step` and `advance`, and let nothing but their results
    and the parameters decide what happens next. Then a killed job resumes bit for bit.
    """

    def __init__(
        self,
        point: P,
        start: Start,
        stream: int,
        cost: float,
        journal: Journal,
        tables: TableFolder,
        progress: Progress,
    ) -> None:
        self.point = point  # its keys, with a value for each that was left to depend on the gas
        self.scales = start.scales
        self.setup = point.setup(start.scales)
        self.species, self.named_species = start.species, start.named
        self.folder = tables.folder
        self.results: dict[str, Any] = {}  # numbers or text, for the point's row of the summary
        self._start, self._stream, self._cost = start, stream, cost
        self._journal, self._tables = journal, tables
        self._progress = progress

    def random(self, replicate: int, purpose: str) -> np.random.Generator:
        """Random numbers that depend only on the seed, the gas, the replicate and `purpose`."""
        return np.random.default_rng([*self._seed(replicate), *purpose.encode()])

    def _seed(self, replicate: int) -> list[int]:
        return [self._stream, replicate, self.point.seed]

    def initial_state(self, replicate: int, **changes: Any) -> State:
        """The replicate's initial state. `changes` replace arguments of a generated gas."""
        return self._start.state(self._seed(replicate), **changes)

    def start(
        self,
        replicate: int,
        slot: str = "main",
        state: Callable[[], State] | None = None,
        deliberate: tuple[str, ...] = (),
        **options: Any,
    ) -> Engine:
        """The point's engine, on the replicate's initial state. `options` go to its constructor.

        Its warnings go into the results, except those about the options named in `deliberate`.
        """
        seed = int(self.random(replicate, "engine").integers(2**63))
        options = {**self.point.engine_options(), "setup": self.setup, "seed": seed, **options}
        make = engine_class(self.point.engine)
        initial_state = state or partial(self.initial_state, replicate)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            setup = options["setup"]
            sim = self.engine(
                slot, lambda: make(self._driven(initial_state(), setup, seed), **options)
            )
        texts = [text for each in caught if not (text := str(each.message)).startswith(deliberate)]
        said = self.step(lambda: {"text": " ".join(texts) or " "})
        self.warn(str(said["text"]).strip())
        return sim

    def _driven(self, state: State, setup: Setup, seed: int) -> State:
        """Add the flow of any shear, and thermal spins, to velocities that were drawn."""
        if "temperature" not in self._start.arguments:
            return state
        if setup.rough and state.spins is None:
            shape = len(state), *[3] * (state.dimensions == 3)
            drawn = np.random.default_rng(seed).standard_normal(shape)
            spins = (drawn.T * np.sqrt(state.temperature / state.inertia / np.mean(drawn**2))).T
            state = state.replace(spins=spins)
        return state.with_shear(setup.shear_rate)

    def warn(self, text: str) -> None:
        """Put a sentence beside the point's results, on the terminal and in the report."""
        if text and text not in (before := self.results.get("warning", "")):
            self.results["warning"] = f"{before} {text}".strip()
            log.warning("warning: %s", text)

    def engine(self, slot: str, build: Callable[[], Engine]) -> Engine:
        """Keep any other engine, such as `lambda: sim.copy()`, in place of the last in `slot`."""
        return self._journal.keep(slot, build)

    def memory(self, slot: str) -> Memory:
        """A dict of arrays for steps to share. Like an engine, it is touched only inside steps."""
        return self._journal.keep(f"memory {slot}", Memory)

    def step(self, work: Callable[..., Mapping[str, Any] | None], *arguments: Any) -> Values:
        """Call `work(*arguments)`, which may use engines, and returns named numbers or arrays."""
        return self._journal.step(getattr(work, "__name__", "step"), partial(work, *arguments))

    def advance(self, sim: Engine, duration: float | Fraction) -> None:
        """Run `sim` in steps. Equal durations are always cut alike.

        A `PistonJamError` may be caught: the job can go on, and still resumes.
        """
        pieces = max(math.ceil(duration * self._cost / _STEP_SECONDS), 1)
        piece = Fraction(duration) / pieces
        for _ in range(pieces):
            self._journal.advance(sim, piece, self._progress.within_step)
            self.passed(piece)

    def passed(self, duration: float | Fraction) -> None:
        """Count simulated time as done, for the estimate of time left. `advance` does so itself."""
        self._progress.passed(float(duration), recalled=self._journal.replaying)

    def expect(self, duration: float | Fraction) -> None:
        """Announce more simulated time to come, over all engines, for the estimate of time left."""
        self._progress.expected += float(duration)

    def write(self, table: str, **columns: Any) -> None:
        """Append rows to `table`.parquet, outside any step. Columns broadcast, then flatten.

        The columns x, y and z are places in the box, and are written with `box_origin` added.
        """
        for axis, start in zip(AXES, self.point.origin, strict=True):
            if start and axis in columns:
                columns[axis] = np.add(columns[axis], start)
        self._tables.append(table, columns)
