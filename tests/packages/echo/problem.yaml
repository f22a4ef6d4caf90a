# An interactive package in the format 2025-09, whose tests must be generated.
problem_format_version: 2025-09
type: interactive
name: Echo
uuid: 5f0c1d0e-7a52-4c0b-9d43-6b1f0e2a7c11
limits:
  time_limit: 2
