//! What the figures were measured on.

use std::path::Path;

use crate::engine::Kernel;
use crate::host::Pool;
use crate::host::machine::{file_system, processor, system_version};

#[derive(Debug, serde::Serialize)]
pub struct Machine {
    pub cpu: String,
    pub cores: usize,
    /// The scanner's kernel.
    pub kernel: &'static str,
    /// The operating system and its kernel's version.
    pub system: String,
    /// The file system that holds the input.
    pub file_system: String,
}

pub fn describe(input: &Path) -> Machine {
    let known = |fact: Option<String>| fact.unwrap_or_else(|| "unknown".to_owned());
    Machine {
        cpu: processor().unwrap_or_else(|| std::env::consts::ARCH.to_owned()),
        cores: Pool::new(None).threads(),
        kernel: Kernel::best().name(),
        system: format!("{} {}", std::env::consts::OS, known(system_version())),
        file_system: known(file_system(input)),
    }
}
