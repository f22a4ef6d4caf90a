//! Tests on real programs. They need g++, Python, PyPy and Java: `make test-solutions`.

mod games;
mod languages;
mod probes;
mod problems;
#[expect(dead_code, reason = "only part of it is needed here")]
#[path = "../cli/sandbox.rs"]
mod sandbox;
mod screening;
