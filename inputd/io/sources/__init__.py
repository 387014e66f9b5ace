"""Where input comes from: devices, scripts and recordings."""
