//! Every command, through the real binary. Beside Rust, these need only a POSIX shell.

#![cfg(unix)]

mod bench;
mod check;
mod checkers;
mod compression;
mod confinement;
mod cut;
mod fairness;
mod gaps;
mod generate;
mod input_rules;
mod integrity;
mod judging;
mod kattis;
mod library;
mod loadtest;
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
mod stress_any;
mod validate;
mod zips;
