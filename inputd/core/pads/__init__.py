"""What is a pad, which of its inputs is which control, and where it sits."""
