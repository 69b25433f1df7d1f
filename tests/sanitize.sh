#!/usr/bin/env bash
# Builds octomd with ThreadSanitizer, and with AddressSanitizer and UBSan, and runs both on short inputs.
# An argument names the conformance suite's `check`, some of whose cases are then run too.
# OCTOMD_SANITIZERS picks one of the two builds: `thread` or `address,undefined`.
set -euo pipefail
check=${1:+$(realpath "$1")}
cd "$(dirname "$0")/.."
root=$PWD
reports=$root/build/sanitize/reports

cases=(core/{peptide-skewed-rf,water-odd-grid,outputs} versions/tpr-2019
  forcefields/{all-bonds,bonded-kinds,charmm,coarse-grained,distance-restraints,energy-groups,lj-pme,pme-order-6,vsite-kinds}
  dynamics/{cg,continue-gromacs-cpt,freeze,md-vv-nose-hoover,mts,parrinello-rahman,rerun-xtc,sd-friction}
  sampling/{mutate-gapsys,pull-two-coordinates} refuse/{coincident,overlap,truncated-tail})

mdrun() { "$octomd" mdrun -backend cpu -quiet "$@"; }

refused() { if mdrun "$@"; then return 1; fi; }

run_examples() {
  local demo=$root/examples/demo.tpr
  mdrun -s "$demo" -deffnm demo -nt 5 -nsteps 110
  mdrun -s "$demo" -deffnm demo -nt 2 -nsteps 10 -cpi
  mdrun -s "$demo" -deffnm exact -nt 3 -nsteps 4 -reprod -notunepme
  mdrun -s "$root/tests/data/pull.tpr" -deffnm pull -nt 3 -nsteps 10 -notunepme
  mdrun -s "$root/tests/data/walls.tpr" -deffnm walls -nt 3 -nsteps 10 -notunepme
  head -c 20000 "$demo" >cut.tpr
  head -c 5000 demo.cpt >cut.cpt
  refused -s cut.tpr -deffnm cut
  refused -s "$demo" -deffnm demo -cpi cut.cpt
  refused -s "$root/tests/data/refused.tpr" -deffnm refused
}

# A report fails the whole, even if its run was meant to fail.
show_reports() {
  [[ $(ls "$reports") ]] || return 0
  cat "$reports"/*
  exit 1
}

rm -rf "$reports"
mkdir -p "$reports"
trap show_reports EXIT
export {A,T,UB}SAN_OPTIONS="log_path=$reports/report:print_stacktrace=1"

for sanitizers in ${OCTOMD_SANITIZERS:-thread address,undefined}; do
  folder=$root/build/sanitize/${sanitizers%,*}
  octomd=$folder/octomd
  cpu_flags="-O1;-march=native"
  # These checks keep every vector in memory, and the CPU's loops then take minutes to compile.
  [[ $sanitizers == thread ]] ||
    cpu_flags+=";-fno-sanitize-address-use-after-scope;-fno-sanitize=null,alignment,pointer-overflow,object-size,vptr"
  cmake -S . -B "$folder" -G Ninja -DCMAKE_BUILD_TYPE=Check -DCMAKE_CXX_COMPILER=clang++-16 -DOCTOMD_LIBRARY=OFF \
    -DCMAKE_CXX_FLAGS="-fsanitize=$sanitizers -gline-tables-only -w" -DOCTOMD_CPU_FLAGS="$cpu_flags"
  cmake --build "$folder" --parallel "$(nproc)" --target octomd
  rm -rf "$folder/runs"
  mkdir "$folder/runs"
  (cd "$folder/runs"; run_examples)
  [[ -z $check ]] || "$check" --jobs 2 "${cases[@]/#/--case=}" -- "$octomd" mdrun -backend cpu -nt 3
done
