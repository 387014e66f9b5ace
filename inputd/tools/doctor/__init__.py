"""The checks behind `inputd doctor`. They look, and change nothing."""
