//! Every command, through the real binary. Beside Rust, these need only a POSIX shell.

#![cfg(unix)]

mod bench;
mod check;
mod compression;
mod cut;
mod generate;
mod input_rules;
mod kattis;
mod package;
mod pipes;
mod readme;
mod replacing;
mod results;
mod run;
mod sandbox;
mod scripts;
mod sets;
mod signals;
mod sources;
mod stress;
mod validate;
mod zips;
