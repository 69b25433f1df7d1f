#!/usr/bin/env bash
# Builds the manylinux wheel in build/dist. conda-forge's compiler links against glibc 2.28, so no container is needed.
# The argument is a Python that has pip, auditwheel and the OpenMM to build a platform for.
set -euo pipefail
python=$(realpath --no-symlinks "$1")
cd "$(dirname "$0")/.."
folder=$PWD/build/wheel
tools=${OCTOMD_CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/octomd-ci}/manylinux
machine=$(uname -m)
subdir=linux-${machine/x86_64/64}
packages=("gxx_$subdir=12" "sysroot_$subdir=2.28" patchelf fmt=12 libhwy=1.4 libboost-headers libmd opencl-headers xxhash)

if [[ $(cat "$tools/complete" 2>/dev/null) != "${packages[*]}" ]]; then
  rm -rf "$tools"
  micromamba create --yes --quiet --prefix "$tools" --override-channels --channel conda-forge "${packages[@]}"
  micromamba create --yes --quiet --prefix "$tools/oldest" --override-channels --channel conda-forge --no-deps libstdcxx-ng=7.5
  echo "${packages[*]}" >"$tools/complete"
fi

export PATH=$PATH:$tools/bin CC=$machine-conda-linux-gnu-gcc CXX=$machine-conda-linux-gnu-g++ CMAKE_PREFIX_PATH=$tools
export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$PWD
rm -rf "$folder/plain" build/dist/octomd-*.whl
mkdir -p "$folder"
# The compiler's built-in rules, without conda-forge's addition, which writes the tools' folder into what it links.
"$CXX" -dumpspecs >"$folder/specs"
# pip hides the installed packages from the build, by variables that -E ignores.
printf '#!/bin/bash\nexec %q -E "$@"\n' "$python" >"$folder/python"
chmod +x "$folder/python"
# The platform for OpenMM shares the system's C++ library, which may be GCC 7's. The little that is newer is linked in.
runtime="$tools/oldest/lib/libstdc++.so.6;-static-libstdc++;-Wl,--exclude-libs,ALL"
# A plug-in for MPI works only with the MPI that it was built for, so none can ship.
LDFLAGS=-specs=$folder/specs "$python" -m pip wheel --no-deps --wheel-dir "$folder/plain" \
  --config-settings=build-dir="$folder/objects" --config-settings=cmake.define.OCTOMD_MPI=OFF \
  --config-settings=cmake.define.OCTOMD_OPENMM_PYTHON="$folder/python" \
  --config-settings=cmake.define.OCTOMD_OPENMM_RUNTIME="$runtime" .
"$python" -m auditwheel repair --plat "manylinux_2_28_$machine" --only-plat --wheel-dir build/dist "$folder"/plain/*.whl
ls build/dist/octomd-*.whl
