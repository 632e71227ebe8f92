"""Whether p-values, intervals and cut-offs mean what they say, on simulated studies."""
