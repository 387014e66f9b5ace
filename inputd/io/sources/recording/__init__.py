"""A device's raw events, as other tools write them down."""
