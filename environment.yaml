# In a checkout: conda env create --file environment.yaml && conda activate simcore
name: simcore
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python =3.14
  - ase >=3.23
  - av >=13
  - gmpy2 >=2.2
  - gsd >=5
  - immutables # which Snakemake needs, and pip would have to compile
  - jinja2 >=3.1
  - lazy-loader >=0.4
  - matplotlib-base >=3.9
  - numba >=0.62,<0.69
  - numpy >=2.0
  - pandas >=2.2
  - pip
  - psutil >=6
  - pyarrow >=17
  - pydantic >=2.9
  - pyevtk >=1.6
  - pyyaml >=6
  - scipy >=1.13
  - seaborn-base >=0.13.2
  - shapely >=2.1
  - tqdm >=4.66
  - trimesh >=4.6
  - pip: # Snakemake is not on conda-forge, and comes with simcore
      - --editable .
