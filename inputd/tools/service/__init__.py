"""What `inputd service` writes so that systemd runs the daemon."""
