from .engines.all_pairs.engine import AllPairs as AllPairs
from .engines.checkpoints import load as load
from .engines.dsmc.engine import DSMC as DSMC
from .engines.edmd.engine import EDMD as EDMD
from .engines.enskog.engine import Enskog as Enskog
from .engines.lattice.engine import Lattice as Lattice
from .files import read_state as read_state
from .initial.gases import gas as gas
from .model.bodies import Circle as Circle
from .model.bodies import Mesh as Mesh
from .model.bodies import Outline as Outline
from .model.faces import FarField as FarField
from .model.faces import HeldPressure as HeldPressure
from .model.faces import MassFlow as MassFlow
from .model.faces import OscillatingWall as OscillatingWall
from .model.faces import Piston as Piston
from .model.faces import Reservoir as Reservoir
from .model.faces import ScheduledWall as ScheduledWall
from .model.faces import Vessel as Vessel
from .model.faces import Wall as Wall
from .model.state import State as State
from .model.thermostat import Thermostat as Thermostat
from .pipeline.notebook import run_study as run_study
from .pipeline.study import load_study as load_study
from .plotting.notebook import animate as animate
from .plotting.notebook import plot as plot

__version__: str
