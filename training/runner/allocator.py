"""Keep a run's resident memory near what its tensors need. glibc's heap would hold up to 2 GB more."""

import ctypes
import gc
import os
import platform

M_MMAP_THRESHOLD = -3  # from malloc.h
MAPPED = 2**21  # bytes: a huge page. Mapping smaller tensors saves up to 0.8 GB, but costs more page faults


def ask_for_huge_pages() -> None:
    """torch reads this once, at its first tensor. Without them, `map_tensors` costs a page fault for each 4 kB."""
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")


def map_tensors() -> None:
    """Each is then returned when it is freed, where in the heap it leaves a hole that the next may not fit."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, MAPPED)


def release_memory() -> None:
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
