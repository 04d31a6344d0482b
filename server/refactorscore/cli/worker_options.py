"""The flags that say where work runs."""

import argparse


def add_worker_arguments(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=positive, metavar="N", help="processes to use (default: all cores)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number of 1 or more, not {text!r}")
    return int(text)
