//! A description of legal inputs, which can validate, generate and cut tests. It is a built-in game or a script.

use std::io::Write;

use crate::engine::input::Inputs;
use crate::engine::output::{Destination, with_one_input};
use crate::engine::{
    Cutter, Engine, Error, GeneratorOptions, Input, NamedTest, SplitMix64, Strictness, Summary, find_profile,
};
use crate::games::game::generate::Plan;
use crate::games::game::{Game, assets, planned_tests, random_test};
use crate::host::{Outcome, Pool};
use crate::script::{Outline, Script, TestDraft};

#[derive(Debug, Clone, Copy)]
pub enum InputFormat<'a> {
    Game(&'a Game),
    Script(&'a Script),
}

impl<'a> InputFormat<'a> {
    /// An illegal test ends in [`Error::Malformed`].
    pub fn validate_all(
        self,
        engine: &mut Engine,
        inputs: Inputs<'_, '_>,
        strictness: Strictness,
        destination: &mut dyn Destination<Summary>,
    ) {
        match self {
            Self::Game(game) => game.validate_all(engine, inputs, strictness, destination),
            Self::Script(script) => script.syntax.validate_all(engine, inputs, strictness, destination),
        }
    }

    pub fn validate(self, engine: &mut Engine, input: Input<'_>, strictness: Strictness) -> Result<Summary, Error> {
        with_one_input(input, &mut std::io::sink(), |inputs, to| self.validate_all(engine, inputs, strictness, to))
    }

    /// The name and the purpose of each kind of test that can be generated. The first is the default.
    pub fn profiles(self) -> Vec<(&'a str, &'a str)> {
        match self {
            Self::Game(game) => game.profiles.iter().map(|profile| (profile.name, profile.purpose)).collect(),
            Self::Script(script) => script.syntax.profiles(),
        }
    }

    /// Decides on a test of the named profile, or of the default one. Nothing can be refused after this.
    pub fn plan(self, profile: Option<&str>, options: GeneratorOptions<'_>) -> Outcome<Recipe> {
        match self {
            Self::Game(game) => {
                let place = find_profile(game.name, &self.profiles(), profile)?;
                Plan::new(game, &game.profiles[place], options).map(Recipe::Game)
            }
            Self::Script(script) => script.syntax.plan(profile, options).map(|draft| Recipe::Script(draft.into())),
        }
    }

    /// The tests that `stress` tries first, in order. An error ends them.
    pub fn planned_tests(self, seed: u64) -> Box<dyn Iterator<Item = Outcome<NamedTest>> + Send + 'a> {
        match self {
            Self::Game(game) => Box::new(planned_tests(game, seed).map(Ok)),
            Self::Script(script) => script.syntax.planned(seed),
        }
    }

    /// A random test whose lists may be about `size` long. `None` if this stream of numbers gives no test.
    pub fn random_test(self, random: SplitMix64, size: u64) -> Option<Vec<u8>> {
        match self {
            Self::Game(game) => Some(game.text(&random_test(game, random))),
            Self::Script(script) => script.syntax.random(random, size),
        }
    }

    /// `None` if `text` does not follow the format.
    pub fn outline(self, text: &[u8]) -> Option<Outline> {
        match self {
            Self::Game(game) => Script::new(game.name, assets::script(game).as_bytes()).ok()?.outline(text),
            Self::Script(script) => script.outline(text),
        }
    }

    /// The text of a script.
    pub fn source(self) -> Option<&'a [u8]> {
        if let Self::Script(script) = self { Some(&script.syntax.source) } else { None }
    }

    /// Fails unless a test is a count and then that many cases.
    pub fn cutter(self) -> Outcome<&'a dyn Cutter> {
        match self {
            Self::Game(game) => Ok(game),
            Self::Script(script) => script.cutter(),
        }
    }
}

/// A generated test that is decided to the last byte, and not yet written.
pub enum Recipe {
    Game(Plan),
    Script(Box<TestDraft>),
}

impl Recipe {
    /// Roughly how long the test is, for a progress bar.
    pub fn estimated_bytes(&self) -> u64 {
        match self {
            Self::Game(plan) => plan.estimated_bytes(),
            Self::Script(draft) => draft.estimated_bytes(),
        }
    }

    /// How the test differs from what a user may expect.
    pub fn remark(&self) -> Option<&str> {
        if let Self::Script(draft) = self { draft.remark.as_deref() } else { None }
    }

    /// A line on how each loop of a script was made.
    pub fn describe_loops(&self) -> Vec<String> {
        if let Self::Script(draft) = self { draft.describe_loops() } else { Vec::new() }
    }

    pub fn write(&self, pool: &Pool, writer: &mut (dyn Write + Send)) -> Result<(), Error> {
        match self {
            Self::Game(plan) => plan.write(pool, writer),
            Self::Script(draft) => draft.write(pool, writer),
        }
    }
}
