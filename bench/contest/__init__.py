"""Weft beside its peers. ./benchmark runs this package, and docs/performance.md explains it."""
