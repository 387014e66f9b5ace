"""The pure part: given events, it gives lines, and reads no clock, file, socket or device."""
