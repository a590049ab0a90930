"""The keys that describe the container, which become a `Setup`."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from simcore.errors import RecipeError
from simcore.model.setup import Setup, Wall
from simcore.model.values import Keys, Positive, Vector


class WallKeys(Keys):
    """One wall."""

    temperature: Positive | None = Field(None, description="Makes the wall diffuse.")
    velocity: Vector | None = Field(None, description="How a diffuse wall slides.")


Face = WallKeys | Literal["specular"] | None


class Walls(Keys):
    """The faces of the box."""

    x_low: Face = None
    x_high: Face = None
    y_low: Face = None
    y_high: Face = None
    z_low: Face = None
    z_high: Face = None


class SetupKeys(Keys):
    """The container. It does not affect the initial state."""

    walls: Walls | None = Field(
        None,
        description="Diffuse walls, such as `{y_low: {temperature: 2, velocity: {x: 0.5}}}`, on "
        "the faces `x_low` to `z_high`. Any other face is `specular`.",
    )

    def _given_walls(self) -> dict[str, WallKeys]:
        """Those that are not specular, each in its shortest spelling."""
        return {
            name: WallKeys(temperature=wall.temperature, velocity=wall.velocity if slides else None)
            for name, wall in self.walls or ()
            if isinstance(wall, WallKeys)
            and ((slides := wall.velocity not in (None, Vector())) or wall.temperature)
        }

    def normalise_setup(self) -> None:
        walls = self._given_walls()
        self.walls = Walls(**walls) if walls else None

    def setup(self, periodic: Sequence[bool]) -> Setup:
        """The set-up, in a box that is `periodic` along these axes."""
        walls = {}
        for name, wall in self._given_walls().items():
            velocity = wall.velocity or Vector()
            if velocity.z and len(periodic) == 2:
                raise RecipeError(f"walls.{name}.velocity.z", "needs dimensions: 3")
            if wall.temperature is None:
                raise RecipeError(
                    f"walls.{name}.temperature", "is missing: only a diffuse wall drags"
                )
            walls[name] = Wall(
                wall.temperature, (velocity.x, velocity.y, velocity.z)[: len(periodic)]
            )
        return Setup.of(periodic, walls)
