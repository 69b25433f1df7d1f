#!/usr/bin/env bash
# Cross-compiles the tests of the vector code for 64-bit ARM, and runs them under qemu. It needs Debian's archive.
set -euo pipefail
cd "$(dirname "$0")/.."
folder=$PWD/build/neon
libraries=$folder/libraries
tests=(native_cpu_test pair_list_test nonbonded_test pme_test bonded_test update_test free_energy_test)

# The ARM libraries are unpacked in the build folder, since installing them would add an architecture to the machine.
if [[ ! -d $libraries ]]; then
  mkdir -p "$folder"/apt/{lists,archives}/partial
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures::=arm64 -o Dir::State::status=/dev/null
    -o Dir::State::Lists="$folder/apt/lists" -o Dir::Cache="$folder/apt")
  "${apt[@]}" update
  "${apt[@]}" install --download-only --no-install-recommends libmd-dev libgmock-dev
  for package in "$folder"/apt/archives/lib{md,gtest,gmock}*.deb; do dpkg-deb --extract "$package" "$libraries"; done
fi

cmake -S . -B "$folder" -G Ninja -DCMAKE_BUILD_TYPE=Check -DOCTOMD_CPU_FLAGS=-O2 -DCMAKE_CXX_FLAGS=-w \
  -DOCTOMD_TESTS=ON -DOCTOMD_LIBRARY=OFF -DOCTOMD_MPI=OFF \
  -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_PREFIX_PATH="$libraries/usr" \
  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++
cmake --build "$folder" --parallel "$(nproc)" --target "${tests[@]}"
for name in "${tests[@]}"; do
  OCTOMD_TEST_BACKENDS=cpu OMP_NUM_THREADS=2 qemu-aarch64 -L /usr/aarch64-linux-gnu "$folder/tests/$name" --gtest_brief=1 "$@"
done
