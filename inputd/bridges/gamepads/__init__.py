"""From a daemon's actions and axes to gamepads, for the bridges that stand in for one."""
