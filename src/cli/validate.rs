//! `stonemill validate`

use std::path::PathBuf;

use super::arguments::{ProblemArgument, Reading};
use super::progress::Progress;
use super::protocol::{Protocol, TestlibOptions};
use crate::host::failure::{AT_FAULT, Outcome};
use crate::host::files::{Sink, print};
use crate::problems::definition::Strictness;
use crate::tools::inputs::{find_inputs, total_size};
use crate::tools::validate::{Validation, overview};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum LimitsChoice {
    /// The contest's limits on T, N, the sum of N and the piles
    Contest,
    /// Only what `solve` needs
    None,
}

/// Check that inputs have the exact layout and are within the contest's limits
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  stonemill validate ankgame tests/
  stonemill validate ankgame big.in --limits none
  stonemill validate puppygm --protocol kattis < 1.in")]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    /// Files, plain or compressed, or folders to search for *.in [default: standard input]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The limits to enforce, beside the layout
    #[arg(long, value_enum, default_value_t = LimitsChoice::Contest)]
    limits: LimitsChoice,
    /// Take a judge's arguments, and give its exit codes
    #[arg(long, value_enum)]
    protocol: Option<Protocol>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    testlib: TestlibOptions,
    #[arg(long = "testOverviewLogFileName", hide = true, requires = "protocol")]
    overview: Option<PathBuf>,
}

impl Arguments {
    pub fn run(mut self) -> Outcome<u8> {
        if self.protocol == Some(Protocol::Kattis) {
            // The judge's own arguments start at the first that is not a file.
            self.inputs.truncate(self.inputs.iter().take_while(|path| path.is_file()).count());
        }
        // A judge gives a test to contestants as it is, so there it must not be compressed.
        let strictness =
            Strictness { limits: self.limits == LimitsChoice::Contest, decompress: self.protocol.is_none() };
        let validation =
            Validation { validator: self.problem.definition.validator()?, strictness, io: self.reading.io };
        let (inputs, mut engine) = (find_inputs(&self.inputs), self.reading.engine()?);
        let (progress, mut code) = (Progress::bytes(total_size(&inputs), false), 0);
        validation.run(&mut engine, inputs, &progress, &mut |verdict| {
            let line = verdict.and_then(|(source, summary)| {
                if let Some(path) = &self.overview {
                    Sink::put(Some(path), overview(&summary).as_bytes())?;
                }
                Ok(format!("{}: valid: {}", source.name(), validation.describe(&summary)))
            });
            code = code.max(progress.aside(|| line.and_then(print).map_or_else(|failure| failure.report(), |()| 0)));
        });
        Ok(match (self.protocol, code) {
            (None, _) => code,
            (Some(protocol), 0) => protocol.accepted(),
            (Some(protocol), AT_FAULT) => protocol.invalid_input(),
            (Some(protocol), _) => protocol.jury_error(),
        })
    }
}
