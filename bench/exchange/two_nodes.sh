#!/bin/bash
# Runs an Open MPI job on two nodes of this machine: network namespaces with their own host names,
# joined by a virtual cable of limited bandwidth. They vanish with the script. It needs root.
# Usage: two_nodes.sh RATE RANKS_PER_NODE PROGRAM [ARGUMENT...], with a rate such as 4gbit
set -euo pipefail

if [[ ${1:-} == --launch ]]; then # mpirun calls this in place of ssh, with a host and a command
  exec nsenter --target "$SECOND_NODE" --net --uts sh -c "${*:3}"
elif (($# < 3)); then
  sed -n 's/^# Usage/Usage/p' "$0" >&2
  exit 2
elif [[ $1 != --inside ]]; then
  exec unshare --net --uts "$(realpath "$0")" --inside "$@"
fi
rate=$2
ranks=$3

configure() { # the node's number, and a command prefix that enters it
  "${@:2}" hostname "node$1"
  "${@:2}" ip link set dev lo up
  "${@:2}" ip address add "10.0.0.$1/24" dev cable
  "${@:2}" ip link set dev cable mtu 9000 up
  "${@:2}" tc qdisc add dev cable root tbf rate "$rate" burst 256kb latency 20ms
}

unshare --net --uts sleep infinity &
export SECOND_NODE=$!
trap 'kill $SECOND_NODE' EXIT
until [[ $(cat "/proc/$SECOND_NODE/comm") == sleep ]]; do sleep 0.01; done
ip link add name cable type veth peer name cable netns "$SECOND_NODE"
configure 1 env
configure 2 nsenter --target "$SECOND_NODE" --net --uts

mpirun --allow-run-as-root --host "10.0.0.1:$ranks,10.0.0.2:$ranks" -n $((2 * ranks)) \
  --bind-to none --mca plm_rsh_agent "$0 --launch" --mca pml ob1 --mca btl self,vader,tcp "${@:4}"
