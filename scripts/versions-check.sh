#!/usr/bin/env bash
# Run a small study of each kind on other versions than those of requirements.txt:
#   lowest   the lowest that pyproject.toml allows, on the Python given as $PYTHON. It needs uv
#   newest   the newest for that Python, with nothing compiled. It needs uv
#   conda    those of environment.yaml. It needs micromamba
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$root"

case ${1:-} in
lowest | newest)
    resolution=$([[ $1 == lowest ]] && echo lowest-direct || echo highest)
    uv venv --quiet --python "${PYTHON:-python3}" "$work/env"
    CC=false uv pip install --quiet --python "$work/env" --resolution "$resolution" --editable .
    ;;
conda)
    micromamba create --quiet --yes --prefix "$work/env" --file environment.yaml
    ;;
*)
    echo "usage: $0 lowest|newest|conda" >&2
    exit 2
    ;;
esac

"$work/env/bin/python" -m snakemake --cores all --show-failed-logs --quiet progress \
    --configfile tests/pipeline/small.yaml --directory "$work/run"
test -s "$work/run/results/report.html"
"$work/env/bin/python" -c 'import sys, numba, numpy, pandas
print("passed on Python", sys.version.split()[0], *(f"{m.__name__} {m.__version__}" for m in (numba, numpy, pandas)))'
