#!/usr/bin/env bash
# The commands that RUN lines have, beside LLVM's tools.
set -euo pipefail
ulimit -t 120 # Seconds of CPU, so that an endless loop fails its test.

# Runs the compiler under a given name, and keeps a copy of what it prints for ptxas.
compiler() { (exec -a "$1" "$LL2PTX" "${@:2}") | tee "$(mktemp -p "$SCRATCH" stdout.XXXX)"; }
# `run` prints no PTX, and its output must keep its order among its errors.
ll2ptx() { if [[ ${1-} == run ]]; then "$LL2PTX" "$@"; else compiler ll2ptx "$@"; fi; }
llc() { compiler llc "$@"; }
opt() { compiler opt "$@"; }

# `grep -q` stops at its first match, which would now and then break the pipe of the command before it.
grep() {
  local missing=0
  command grep "$@" || missing=$?
  [[ ! -p /dev/stdin ]] || cat >/dev/null
  return "$missing"
}

# `status N COMMAND...` passes if the command exits with N. `not` asks for 1, so a crash does not pass as an error.
status() {
  local actual=0
  "${@:2}" || actual=$?
  ((actual == $1)) || {
    echo "$2 exited with $actual, not $1" >>"$SCRATCH/complaints"
    return 1
  }
}
not() { status 1 "$@"; }

# `... | golden EXTENSION` compares with the file that has the test's name and that extension.
golden() { cat >"$SCRATCH/golden/$1"; }
