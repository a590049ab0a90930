"""Makes a peer of any simcore: `python checkout.py ROOT ENGINE OPTIONS`, beside a state.npz."""

import json
import sys
from importlib import import_module
from time import perf_counter

import numpy as np


def main(root: str, engine: str, options: str) -> None:
    sys.path.insert(0, root)
    simcore = import_module("simcore")
    sim = getattr(simcore, engine)(simcore.State(**np.load("state.npz")), **json.loads(options))
    for line in sys.stdin:
        before, start = sim.collisions, perf_counter()
        sim.advance(float(line))
        print(f"window {sim.collisions - before} {perf_counter() - start:.9f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
