"""Holds conversion kernels to an exact oracle. docs/python.md is the manual."""

from ._checks import Result, assert_conforms, check, identify
from ._values import assert_adjacent, convert, rank

__all__ = ["Result", "assert_adjacent", "assert_conforms", "check", "convert", "identify", "rank"]
