//! Making a game's tests: a [`Profile`] says what the piles are, and a [`Plan`] how many.

pub mod pile_profiles;
mod plan;
mod profile;
mod size;
#[cfg(test)]
mod tests;
mod write;

pub use plan::Plan;
pub use profile::{Bounds, Cases, Draw, Profile, Role};

use super::Game;
use crate::host::failure::{Failure, Outcome};
use crate::problems::definition::{Generator, GeneratorOptions, Recipe};

impl Generator for Game {
    fn profiles(&self) -> Vec<(&str, &str)> {
        self.profiles.iter().map(|profile| (profile.name, profile.purpose)).collect()
    }

    fn plan(&self, profile: usize, options: GeneratorOptions<'_>) -> Outcome<Box<dyn Recipe + '_>> {
        if !options.settings.is_empty() {
            return Err(Failure::unable("--set is for scripts: with a game, use --cases, --max-n and --max-value"));
        }
        Ok(Box::new(Plan::new(self, &self.profiles[profile], options)?))
    }
}
