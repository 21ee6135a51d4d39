"""The adversary that needs no key: it reads a text on the CPU, with spaCy and word lists."""

from adversaries.offline.adversary import OfflineAdversary

__all__ = ["OfflineAdversary"]
