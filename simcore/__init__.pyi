from .engines.all_pairs.engine import AllPairs as AllPairs
from .engines.checkpoints import load as load
from .engines.dsmc.engine import DSMC as DSMC
from .engines.edmd.engine import EDMD as EDMD
from .engines.lattice.engine import Lattice as Lattice
from .files import read_state as read_state
from .initial.gases import gas as gas
from .measure.results import load_study as load_study
from .model.setup import Wall as Wall
from .model.state import State as State

__version__: str
