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
use crate::host::text::printable;
use crate::problems::definition::{Generator, GeneratorOptions, Recipe};

impl Generator for Game {
    fn profiles(&self) -> Vec<(&str, &str)> {
        self.profiles.iter().map(|profile| (profile.name, profile.purpose)).collect()
    }

    fn plan(&self, profile: Option<&str>, options: GeneratorOptions) -> Outcome<Box<dyn Recipe + '_>> {
        let name = profile.unwrap_or(self.profiles[0].name);
        let profile =
            self.profiles.iter().find(|profile| profile.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
                let names = self.profiles.iter().map(|profile| profile.name).collect::<Vec<_>>().join(", ");
                Failure::unable(format!("{} has no profile \"{}\": choose from {names}", self.name, printable(name)))
            })?;
        Ok(Box::new(Plan::new(self, profile, options)?))
    }
}
