#!/usr/bin/env bash
# Fails if the Linux program $1 needs a newer C library than that of RHEL 8. Needs binutils.
set -euo pipefail

newest=2.28
program=${1:?usage: check_glibc.sh PROGRAM}

# The loader refuses a program unless the system's libraries define every version in this list.
needed=$(LC_ALL=C readelf --version-info --wide "$program" | sed -n 's/.* Name: GLIBC_\([^ ]*\) .*/\1/p')
if [[ -z $needed ]]; then
  echo "$program names no version of glibc; is it a dynamically linked program?" >&2
  exit 1
fi
# A name, as in GLIBC_ABI_DT_RELR, sorts after every number, and all such are newer.
too_new=$(sort --version-sort --unique <<<"$needed"$'\n'"$newest" | sed "0,/^$newest\$/d")
if [[ -n $too_new ]]; then
  echo "$program needs glibc ${too_new//$'\n'/, }; link it on a system that has $newest" >&2
  echo "\`readelf --dyn-syms --wide\` gives each symbol's version" >&2
  exit 1
fi
echo "$program needs no more than glibc $newest"
