"""Connects a Python game to inputd."""
