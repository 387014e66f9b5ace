"""Pads and a game's commands, written as text."""
