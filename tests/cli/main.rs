//! Every command, through the real binary. Beside Rust, these need only a POSIX shell.

#![cfg(unix)]

mod bench;
mod check;
mod checkers;
mod compression;
mod confinement;
mod convert;
mod cut;
mod fairness;
mod gaps;
mod generate;
mod generators;
mod infer;
mod input_rules;
mod integrity;
mod interactive;
mod judging;
mod jury;
mod kattis;
mod languages;
mod library;
mod loadtest;
mod package;
mod pipes;
mod polygon;
mod readme;
mod replacing;
mod results;
mod run;
mod sandbox;
mod scores;
mod scripts;
mod sets;
mod signals;
mod sources;
mod stress;
mod stress_any;
mod submissions;
mod validate;
mod zips;
