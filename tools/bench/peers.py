#!/usr/bin/env python3
"""Times the shapes of a benchmark run through tilepipe, a real MAGMA, that MAGMA with tilepipe
preloaded, PyTorch and CuPy. They take turns on the same buffers, and every result is checked.

Usage: peers.py BUILD/lib libmagma.so run.json > peers.json
"""
import ctypes
import json
import random
import statistics
import sys
import time

import cupy
import torch

TYPES = {4: ("s", torch.float32), 8: ("d", torch.float64), 16: ("z", torch.complex128)}
SITE = (None, None, 0)


class Magma:
    """The queues of one library, and the transfers of the same or of another."""

    def __init__(self, runtime, transfers):
        self.runtime, self.transfers = runtime, transfers
        self.queues = (ctypes.c_void_p * 2)()
        runtime.magma_init()
        for q in range(2):
            runtime.magma_queue_create_internal(0, ctypes.byref(self.queues, 8 * q), *SITE)

    def job(self, case):
        m, n, nb, size = (case.shape[key] for key in ("m", "n", "nb", "elem_size"))
        host = (ctypes.c_void_p(case.host.data_ptr()), case.shape["lda"])
        device = (ctypes.c_void_p(case.device.data_ptr()), case.shape["ldda"])
        matrices = host + device if case.verb == "set" else device + host
        queues = [ctypes.c_void_p(queue) for queue in self.queues]
        if case.routine != "transpose":
            copy = getattr(self.transfers, f"magma_{case.verb}{case.routine}_internal")
            sizes = (n,) if case.routine == "vector" else (m, n)
            return lambda: copy(*sizes, size, *matrices, queues[0], *SITE)

        name = f"magmablas_{TYPES[size][0]}{case.verb}matrix_transpose"
        transpose, work = getattr(self.transfers, name), ctypes.c_void_p(case.work.data_ptr())

        def run():
            transpose(m, n, nb, *matrices, work, m, self.queues)
            for queue in queues:
                self.runtime.magma_queue_sync_internal(queue, *SITE)

        return run


class Case:
    """A column-major matrix is a tensor whose rows are its columns."""

    def __init__(self, row):
        self.routine, self.verb, self.shape = row["routine"], row["direction"], row["shape"]
        m, n, dtype = self.shape["m"], self.shape["n"], TYPES[self.shape["elem_size"]][1]
        self.transposes = self.routine == "transpose"
        rows, cols = (n, m) if self.transposes else (m, n)
        pinned = row["memory"] == "pinned"
        self.host = torch.zeros(n, self.shape["lda"], dtype=dtype, pin_memory=pinned)[:, :m]
        self.device = torch.zeros(cols, self.shape["ldda"], dtype=dtype, device="cuda")[:, :rows]
        self.work = torch.empty(2 * m * self.shape["nb"], dtype=dtype, device="cuda")

    def as_on_host(self, device):
        return device.T if self.transposes else device

    def check(self, name, job):
        self.as_on_host(self.device).normal_()
        if self.verb == "set":
            self.host.copy_(self.as_on_host(self.device))
            self.device.zero_()
        torch.cuda.synchronize()
        job()
        if not torch.equal(self.host.cuda(), self.as_on_host(self.device)):
            sys.exit(f"peers: {name} is wrong on {self.verb} {self.routine} {self.shape}")


def torch_job(case):
    host, device = case.host, case.as_on_host(case.device)
    to, source = (device, host) if case.verb == "set" else (host, device)

    def run():
        to.copy_(source)
        torch.cuda.synchronize()

    return run


def cupy_job(case):
    host, device = case.host.numpy(), case.as_on_host(cupy.from_dlpack(case.device))
    is_direct = host.flags.c_contiguous and device.flags.c_contiguous

    def run():
        if case.verb == "set" and is_direct:
            device.set(host)
        elif case.verb == "set":
            device[...] = cupy.asarray(host)
        elif host.flags.c_contiguous:
            cupy.ascontiguousarray(device).get(out=host)
        else:
            host[...] = device.get()
        cupy.cuda.get_current_stream().synchronize()

    return run


def contest(jobs):
    samples = {name: [] for name in jobs}
    order, rounds, deadline = list(jobs), 0, time.perf_counter() + 0.1
    while rounds < 5 or (rounds < 101 and time.perf_counter() < deadline):
        # A peer may leave the caches cold for the next, so each gets every neighbour.
        random.shuffle(order)
        for name in order:
            start = time.perf_counter()
            jobs[name]()
            samples[name].append(time.perf_counter() - start)
        rounds += 1
    return {name: {"median": statistics.median(times)} for name, times in samples.items()}


def suits_every_peer(row):
    return (row["routine"] in ("matrix", "vector", "transpose") and row["condition"] == "quiet"
            and not row["class"].startswith(("replay", "overlap"))
            and row["shape"] and row["shape"]["elem_size"] in TYPES)


def main(libraries, magma_path, run_path):
    # Otherwise OpenMP's threads spin on every core after each of PyTorch's calls.
    torch.set_num_threads(1)
    # The preloaded library serves the first MAGMA that was loaded.
    real = ctypes.CDLL(magma_path)
    own = ctypes.CDLL(f"{libraries}/libtilepipe_magma.so")
    preload = ctypes.CDLL(f"{libraries}/libtilepipe_preload.so")
    peers = {"tilepipe": Magma(own, own).job, "magma": Magma(real, real).job,
             "preload": Magma(real, preload).job, "pytorch": torch_job, "cupy": cupy_job}
    with open(run_path, encoding="utf-8") as file:
        run = json.load(file)
    run["results"] = [row for row in run["results"] if suits_every_peer(row)]
    for row in run["results"]:
        case = Case(row)
        jobs = {name: make_job(case) for name, make_job in peers.items()}
        for name, job in jobs.items():
            case.check(name, job)
        row.update(seconds=contest(jobs), target=None)
    json.dump(run, sys.stdout, indent=1)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
