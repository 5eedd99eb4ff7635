#!/usr/bin/env bash
# Runs a command beside a real two-node Slurm, or a real sshd, that nothing else can reach.
#
#   scripts/with_cluster.sh slurm plylab test --candidate lmr.base=1 --slurm 2 --threads 0
#   scripts/with_cluster.sh ssh sh -c 'ssh -F "$SSH_CONFIG" box hostname'
#
# Needs root, iproute2, and Debian's slurmctld, slurmd, slurm-client and munge, or openssh-server.
# Each Slurm node has NODE_CPUS cores (default 1) and 1,000 MB to hand out.
# The daemons live in namespaces of their own and write only to a temporary folder.
set -euo pipefail
PATH=$PATH:/usr/sbin

if [[ $# -lt 2 || ! $1 =~ ^(slurm|ssh)$ ]]; then
  echo "usage: $0 slurm|ssh COMMAND..." >&2
  exit 2
fi
if [[ ${WITH_CLUSTER_PID:-} != "$$" ]]; then
  WITH_CLUSTER_PID=$$ exec unshare --net --mount "$0" "$@"
fi

folder=$(mktemp -d)
daemons=()

stop() {
  if ((${#daemons[@]})); then kill "${daemons[@]}" 2>/dev/null || true; fi
  wait
  rm -rf "$folder"
}
trap stop EXIT

start() {
  "$@" </dev/null >>"$folder/daemons.log" 2>&1 &
  daemons+=($!)
}

await() {
  for _ in {1..300}; do
    if "$@" </dev/null >>"$folder/daemons.log" 2>&1; then return; fi
    sleep 0.2
  done
  echo "gave up waiting for: $*" >&2
  tail -n 30 "$folder/daemons.log" >&2
  exit 1
}

both_nodes_idle() {
  [[ $(sinfo --noheader --states=idle --format=%D) == 2 ]]
}

start_slurm() {
  # With 127.0.0.1 alone, Slurm's address look-ups fail.
  ip address add 127.0.0.2/8 dev lo
  # munged insists that everyone can reach its socket.
  chmod 755 "$folder"
  mungekey --create --keyfile="$folder/munge.key"
  start munged --foreground --key-file="$folder/munge.key" --socket="$folder/munge.socket" \
    --pid-file="$folder/munge.pid" --seed-file="$folder/munge.seed"
  await munge --no-input --socket="$folder/munge.socket"

  export SLURM_CONF=$folder/slurm.conf
  mkdir "$folder"/{state,n1,n2}
  cat >"$SLURM_CONF" <<CONF
ClusterName=lab
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdSpoolDir=$folder/%n
SlurmdPidFile=$folder/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100
MpiDefault=none
SlurmdParameters=config_overrides
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=${NODE_CPUS:-1} RealMemory=1000 Port=16821
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=${NODE_CPUS:-1} RealMemory=1000 Port=16822
PartitionName=main Nodes=n1,n2 Default=YES State=UP
CONF
  start slurmctld -D
  start slurmd -D -N n1
  start slurmd -D -N n2
  await both_nodes_idle
}

start_ssh() {
  # sshd wants /run/sshd; this /run is seen by nobody else.
  mount -t tmpfs tmpfs /run
  mkdir -m 755 /run/sshd
  ssh-keygen -q -t ed25519 -N '' -f "$folder/host"
  ssh-keygen -q -t ed25519 -N '' -f "$folder/user"
  echo "box $(cat "$folder/host.pub")" >"$folder/known_hosts"
  cat >"$folder/sshd_config" <<CONF
ListenAddress 127.0.0.1:2222
HostKey $folder/host
AuthorizedKeysFile $folder/user.pub
AuthenticationMethods publickey
PidFile none
StrictModes no
CONF
  export SSH_CONFIG=$folder/ssh_config
  cat >"$SSH_CONFIG" <<CONF
Host box
  HostName 127.0.0.1
  Port 2222
  HostKeyAlias box
  IdentityFile $folder/user
  IdentitiesOnly yes
  IdentityAgent none
  UserKnownHostsFile $folder/known_hosts
  BatchMode yes
CONF
  start "$(command -v sshd)" -D -e -f "$folder/sshd_config"
  await ssh -F "$SSH_CONFIG" box true
}

ip link set lo up
case $1 in
  slurm) start_slurm ;;
  ssh) start_ssh ;;
esac
"${@:2}"
