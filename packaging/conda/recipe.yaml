# `./dev conda` builds this with rattler-build.
context:
  version: 0.2.0

package:
  name: octomd
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  python:
    # The Python package reaches the engine through ctypes.
    version_independent: true
  script:
    env:
      CMAKE_GENERATOR: Ninja
      # conda-forge has no package of dygraphs, which draws the plots of `octomd report`.
      DYGRAPHS_DIR: ${{ env.get("DYGRAPHS_DIR", default="/usr/share/javascript/dygraphs") }}
    content:
      # The engine sets its own flags for speed, and picks its vector instructions when it starts.
      - CXXFLAGS= $PYTHON -m pip install --no-deps --no-build-isolation --verbose .

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=3.22
    - ninja
  host:
    - python 3.11.*
    - pip
    - scikit-build-core >=0.11
    - fmt
    - libboost-headers
    - libhwy >=1.0.3
    - libmd
    - opencl-headers
    - openmm 8.6.1.*
    - openmpi 5.*
    - xxhash
  run:
    - python >=3.10
    - numpy
  run_constraints:
    # Each is loaded only when it is used: Open MPI under mpirun, and NVRTC on an NVIDIA GPU.
    - openmpi >=5,<6
    - cuda-nvrtc >=12,<14
  ignore_run_exports:
    from_package: [fmt, libhwy, libmd, openmm, openmpi, python, xxhash]

tests:
  - python:
      imports: [octomd]
  - files:
      source: [examples/demo.tpr]
    script:
      - octomd mdrun -s examples/demo.tpr -nsteps 10 -backend cpu

about:
  summary: Molecular dynamics of GROMACS run inputs, on GPUs and CPUs
  license: Apache-2.0
  license_file: LICENSE
