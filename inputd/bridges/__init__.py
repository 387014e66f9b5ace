"""Clients of the daemon that pass its actions on in somebody else's protocol."""
