//! A folder whose disk is measured.

use std::path::{Path, PathBuf};

use crate::host::disk::free_room;
use crate::host::machine::file_system;
use crate::host::{Outcome, printable, size};

#[derive(Debug)]
pub struct Dir {
    pub path: PathBuf,
    /// Its place among several, counted from 1.
    pub number: Option<usize>,
    pub file_system: Option<String>,
}

impl Dir {
    pub fn new(path: &Path, number: Option<usize>) -> Self {
        Self { path: path.to_owned(), number, file_system: file_system(path) }
    }

    pub fn check_room(&self, needed: u64, remedy: &str) -> Outcome {
        let Some(free) = free_room(&self.path).filter(|&free| free < needed) else { return Ok(()) };
        let lack = format!("the benchmark needs {} of space, and {} is free", size(needed), size(free));
        Err(unable!("{}: not enough room: {lack} (use {remedy}, or another --dir)", printable(&self.path)))
    }
}
