#!/bin/bash
# Runs an Open MPI job on several nodes of this machine: network namespaces with their own host
# names, each joined to a switch by a virtual cable of limited bandwidth. They vanish with the
# script. It exits with status 77 where they cannot be made.
# Usage: nodes.sh RATE RANKS,RANKS,... PROGRAM [ARGUMENT...], such as nodes.sh 4gbit 2,2 hostname
set -euo pipefail

self=$(realpath "$0")
mpiexec=${MPIEXEC:-mpirun}

unavailable() {
  echo "nodes.sh: $1" >&2
  exit 77
}

if [[ ${1:-} == --launch ]]; then # mpirun calls this in place of ssh, with a host and a command
  read -ra holders <<< "$NODE_HOLDERS"
  exec nsenter --target "${holders[${2##*.} - 1]}" --net --uts sh -c "${*:3}"
elif [[ ${1:-} != --switch ]]; then
  if (($# < 3)) || [[ ! $2 =~ ^[1-9][0-9]*(,[1-9][0-9]*)+$ ]]; then
    sed -n 's/^# Usage/Usage/p' "$self" >&2
    exit 2
  fi
  [[ $("$mpiexec" --version) =~ Open\ MPI|OpenRTE ]] || unavailable "it needs Open MPI"
  export PATH=$PATH:/usr/sbin
  isolate=(unshare --net --uts)
  ((EUID == 0)) || isolate+=(--map-root-user)
  "${isolate[@]}" sh -c 'ip link add name switch type bridge && ip link add name cable type veth &&
    tc qdisc add dev cable root tbf rate 1gbit burst 256kb latency 20ms' ||
    unavailable "it needs iproute2, and the right to make network namespaces"
  TMPDIR=$(mktemp -d) # Inside, everybody is root, and would share root's files of Open MPI.
  export TMPDIR
  trap 'rm -r "$TMPDIR"' EXIT
  "${isolate[@]}" "$self" --switch "$@"
  exit
fi
rate=$2
IFS=, read -ra counts <<< "$3"

ip link set dev lo up
ip link add name switch mtu 9000 up type bridge
ip address add 10.0.0.254/24 dev switch

# A sleeping process holds each node's namespaces, for no longer than this script lives.
holders=()
hosts=()
for ((node = 1; node <= ${#counts[@]}; ++node)); do
  setpriv --pdeathsig KILL unshare --net --uts sleep infinity &
  holders+=($!)
  hosts+=("10.0.0.$node:${counts[node - 1]}")
  until [[ $(< "/proc/$!/comm") == sleep ]]; do sleep 0.01; done
  ip link add name "port$node" mtu 9000 master switch up type veth peer name cable netns $!
  nsenter --target $! --net --uts sh -e <<END
hostname node$node
ip link set dev lo up
ip address add 10.0.0.$node/24 dev cable
ip link set dev cable mtu 9000 up
tc qdisc add dev cable root tbf rate $rate burst 256kb latency 20ms
END
done

export NODE_HOLDERS=${holders[*]}
IFS=,
exec "$mpiexec" --allow-run-as-root --host "${hosts[*]}" -n $((${3//,/+})) --bind-to none \
  --mca plm_rsh_agent "$self --launch" --mca plm_rsh_no_tree_spawn 1 \
  --mca pml ob1 --mca btl self,vader,tcp "${@:4}"
