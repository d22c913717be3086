"""Turns operations into what the extension module reads, and keeps alive what they refer to."""
