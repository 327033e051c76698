#!/bin/sh
# usage: cluster.sh COMMAND...
# Starts a one-node Slurm in the current folder, and runs the command against it. It must be the
# first process of new network, host name and process namespaces, whose end stops the daemons.
set -eu
[ $$ = 1 ]
PATH=$PATH:/usr/sbin:/sbin
hostname node
ip link set lo up
# The function getaddrinfo gives Slurm no address while 127.0.0.1 is the only one.
ip address add 127.0.0.2/8 dev lo

mkdir state spool
mungekey --create --keyfile="$PWD/munge.key"
munged --foreground --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" \
    --pid-file="$PWD/munge.pid" --seed-file="$PWD/munge.seed" >munged.log 2>&1 &
until [ -S munge.socket ]; do
    kill -0 $!
    sleep 0.1
done

export SLURM_CONF="$PWD/slurm.conf"
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=node(127.0.0.2)
AuthInfo=socket=$PWD/munge.socket,cred_expire=5
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100
MaxArraySize=6
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=node NodeAddr=127.0.0.2 CPUs=4 RealMemory=16000
PartitionName=test Nodes=node Default=YES
END
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &

"$@" || {
    tail -n 40 ./*.log >&2
    exit 1
}
