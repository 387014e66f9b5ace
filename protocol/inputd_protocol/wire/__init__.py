"""The bytes of SPEC.md, and the parts of a connection that both ends have."""
