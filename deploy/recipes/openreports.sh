#!/bin/sh
# Applies what `driftscan scan -o openreports=FILE` wrote, and deletes the Reports of the same scope that it no longer holds, such
# as those of an uninstalled release. If there is no FILE, as after a run that failed, it deletes every Report with a pass.
# To give each cluster of a fleet its own Reports, write them with `driftscan report fleet.json --cluster NAME`.
#
# Usage: openreports.sh FILE [FLAGS OF KUBECTL...]
set -eu
file=$1
shift
kinds=reports.openreports.io,clusterreports.openreports.io

if [ ! -s "$file" ]; then
  echo "$file was not written, so nothing is known to pass." >&2
  kubectl "$@" delete $kinds --all-namespaces --wait=false --selector driftscan/passes
  exit 1
fi

values_of() { sed -n "s|^ *driftscan/$1: ||p" "$file" | sort -u | paste -s -d , -; }
scopes=$(values_of scope)
batch=$(values_of batch)
[ -n "$batch" ] || { echo "$file holds no Report of driftscan's." >&2; exit 1; }

# One Report that is refused must not keep the old ones in place.
status=0
kubectl "$@" apply --server-side --force-conflicts --filename "$file" || status=$?
kubectl "$@" delete $kinds --all-namespaces --wait=false \
  --selector "driftscan/scope in ($scopes),driftscan/batch notin ($batch)"
exit $status
