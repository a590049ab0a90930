"""The keys that describe the container, which become a `Setup`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Literal

from pydantic import Field

from simcore.config.obstacles import ObstacleKeys
from simcore.errors import RecipeError
from simcore.model.obstacles import Obstacle
from simcore.model.setup import Setup
from simcore.model.surfaces import Piston, Reservoir, Wall
from simcore.model.values import Keys, NonNegative, Number, Positive, Vector
from simcore.theory.scales import Scales


class PistonKeys(Keys):
    """A piston. Speed and force count along the axis, so negative values compress."""

    speed: Number = Field(0.0, description="At which it is driven; with a `mass`, at the start.")
    stop_at: Positive | None = Field(None, description="The coordinate where a driven one stops.")
    mass: Positive | None = Field(None, description="Makes it free.")
    force: Number = Field(0.0, description="On a free one, besides gravity.")


class ReservoirKeys(Keys):
    """The gas beyond an open face."""

    number_density: NonNegative | None = Field(None, description="By default the study's.")
    pressure: NonNegative | None = Field(None, description="In place of `number_density`.")
    temperature: Positive | None = Field(None, description="By default the study's.")
    velocity: Vector = Field(Vector(), description="By default it is at rest.")
    shares: dict[str, NonNegative] | None = Field(None, description="By default the gas's own.")

    def density(self, temperature: float, boltzmann: float) -> float | None:
        """If it has one of its own. `temperature` is the study's."""
        if self.pressure is None:
            return self.number_density
        if self.number_density is not None:
            raise RecipeError("reservoir.pressure", "give this or `number_density`, not both")
        return self.pressure / (boltzmann * (self.temperature or temperature))

    def beside(self, ambient: Reservoir, scales: Scales) -> Reservoir:
        """`ambient` is the study's own gas."""
        temperature = self.temperature or ambient.temperature / scales.boltzmann
        density = self.density(temperature, scales.boltzmann)
        return Reservoir(
            ambient.number_density if density is None else density,
            temperature * scales.boltzmann,
            self.velocity.parts(scales.dimensions, "reservoir.velocity"),
            shares=self.shares,
        )


class WallKeys(Keys):
    """One wall."""

    temperature: Positive | None = Field(None, description="Makes the wall diffuse.")
    velocity: Vector | None = Field(None, description="How a diffuse wall slides.")
    accommodation: NonNegative | None = Field(
        None, description="The share of hits on a diffuse wall that are diffuse. By default 1."
    )
    restitution: NonNegative | None = Field(None, description="Of a specular wall. By default 1.")
    reservoir: ReservoirKeys | None = Field(None, description="Opens the face to another gas.")
    piston: PistonKeys | None = Field(None, description="In place of the wall, on a `_high` face.")

    def shortest(self) -> "WallKeys":
        return WallKeys(
            temperature=self.temperature,
            velocity=self.velocity if self.velocity and self.velocity.chosen() else None,
            restitution=None if self.restitution == 1 else self.restitution,
            accommodation=None if self.accommodation == 1 else self.accommodation,
            piston=self.piston,
            reservoir=self.reservoir,
        )

    def surface(self, scales: Scales, ambient: Reservoir) -> Wall | Piston | Reservoir:
        for whole, what in (("piston", "is an elastic mirror"), ("reservoir", "is no wall")):
            if getattr(self, whole) and (others := [key for key in self.chosen() if key != whole]):
                raise RecipeError(others[0], f"cannot go with a {whole}, which {what}")
        if self.piston is not None:
            with _under("piston"):
                return Piston(**dict(self.piston))
        if self.reservoir is not None:
            return self.reservoir.beside(ambient, scales)
        if self.velocity is not None and self.temperature is None:
            raise RecipeError("temperature", "is missing: only a diffuse wall drags")
        return Wall(
            self.temperature and self.temperature * scales.boltzmann,
            self.velocity.parts(scales.dimensions, "velocity") if self.velocity else None,
            accommodation=1.0 if self.accommodation is None else self.accommodation,
            restitution=1.0 if self.restitution is None else self.restitution,
        )


Face = WallKeys | Literal["specular", "open", "vacuum"] | None
Restitution = Annotated[
    NonNegative, Field(description="Of collisions between particles, from 0 to 1.")
]


class Walls(Keys):
    """The faces of the box."""

    x_low: Face = None
    x_high: Face = None
    y_low: Face = None
    y_high: Face = None
    z_low: Face = None
    z_high: Face = None


class SetupKeys(Keys):
    """The container, and the laws in it. [The manual](../docs/experiments.md) has their parts."""

    walls: Walls | None = Field(
        None,
        description="For the faces `x_low` to `z_high`: a `temperature` and a sliding `velocity`, "
        "a `restitution`, a `piston` or a `reservoir`, as in `{y_low: {temperature: 2}}`; or "
        "`open` or `vacuum`. Any other face is `specular`.",
    )
    gravity: Vector = Field(Vector(), description="A uniform acceleration, such as `{y: -1}`.")
    restitution: Restitution = 1.0
    obstacles: dict[str, ObstacleKeys] | None = Field(
        None,
        description="Fixed bodies by name, such as `{post: {circle: {x: 9, y: 9, radius: 2}}}`.",
    )

    def given_walls(self) -> dict[str, WallKeys]:
        """Those that are not elastic mirrors, each in its shortest spelling."""
        walls = {name: it.shortest() for name, it in self.walls or () if isinstance(it, WallKeys)}
        return {name: wall for name, wall in walls.items() if wall.chosen()}

    def open_faces(self) -> dict[str, str]:
        """Those that are `open` or a `vacuum`."""
        return {name: it for name, it in self.walls or () if it in ("open", "vacuum")}

    def ambient(self, scales: Scales) -> Reservoir:
        """The gas beyond an `open` face."""
        raise NotImplementedError

    @property
    def has_bath(self) -> bool:
        """Whether a wall or an obstacle has a temperature."""
        surfaces: list[WallKeys | ObstacleKeys] = [*self.given_walls().values()]
        return any(each.temperature for each in (*surfaces, *(self.obstacles or {}).values()))

    @property
    def empty_box(self) -> bool:
        """Whether nothing but mirrors at rest surrounds a gas that is free of forces."""
        return not (
            self.given_walls() or self.open_faces() or self.gravity.chosen() or self.obstacles
        )

    def normalise_setup(self) -> None:
        walls = self.given_walls() | self.open_faces()
        self.walls = Walls.model_validate(walls) if walls else None
        self.obstacles = self.obstacles or None
        for name, keys in (self.obstacles or {}).items():
            with _under(f"obstacles.{name}"):
                if keys.outline:
                    keys.outline.read_file()

    def obstacles_in(self, box: Sequence[float], boltzmann: float) -> dict[str, Obstacle]:
        """The obstacles, with each that is repeated as NAME/1, NAME/2 and so on."""
        shapes: dict[str, Obstacle] = {}
        for name, keys in (self.obstacles or {}).items():
            with _under(f"obstacles.{name}"):
                if "/" in name:
                    raise RecipeError("", "the name cannot hold a slash, which marks a copy")
                copies = keys.shapes(box, len(shapes), boltzmann)
            for number, shape in enumerate(copies, 1):
                shapes[f"{name}/{number}" if keys.repeat else name] = shape
        return shapes

    def setup(self, scales: Scales) -> Setup:
        """The set-up, in the box of this gas."""
        ambient = self.ambient(scales)
        walls: dict[str, Wall | Piston | Reservoir] = {
            name: ambient if face == "open" else Reservoir(0.0, ambient.temperature)
            for name, face in self.open_faces().items()
        }
        for name, wall in self.given_walls().items():
            with _under(f"walls.{name}"):
                walls[name] = wall.surface(scales, ambient)
        gravity = self.gravity.parts(scales.dimensions, "gravity")
        obstacles = self.obstacles_in(scales.box, scales.boltzmann)
        return Setup.of(scales.periodic, walls, gravity, self.restitution, obstacles)


@contextmanager
def _under(key: str) -> Iterator[None]:
    """A mistake in here is about a part of `key`."""
    try:
        yield
    except ValueError as error:
        raise RecipeError(f"{key}.{getattr(error, 'key', '')}".rstrip("."), str(error)) from None
