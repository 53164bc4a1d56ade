"""Rolls of any kind: how they are signed, stored and shown."""
