"""The parent's side of the workers. Read in this order:

pool.py          hands each request to a worker
handle.py        one worker, and one request to it, with its time limit
fork_server.py   where workers come from
watching.py      cases that seem to hang, and workers that have stalled
sharing.py       who runs which piece of a slow case
from_python.py   the pools of `lemmacheck.check`, whose workers are forks of the caller
cluster.py       a pool on each worker of a Dask cluster
"""
