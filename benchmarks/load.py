"""Other work on the machine, for the benchmarks of `tare bench`: two processes for each CPU."""

import multiprocessing
import os
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def spin(_seed: int) -> None:
    while True:
        pass


def burst(seed: int) -> None:
    """Busy for 0.3 s and then idle for 0.6 s, on average."""
    generator = random.Random(seed)
    while True:
        end = time.monotonic() + generator.expovariate(1 / 0.3)
        while time.monotonic() < end:
            pass
        time.sleep(generator.expovariate(1 / 0.6))


@contextmanager
def under_load(work: Callable[[int], None]) -> Iterator[None]:
    seeds = range(2 * len(os.sched_getaffinity(0)))
    workers = [multiprocessing.Process(target=work, args=(seed,), daemon=True) for seed in seeds]
    for worker in workers:
        worker.start()
    try:
        yield
    finally:
        for worker in workers:
            worker.terminate()
            worker.join()
