//! `stonemill completions` and `stonemill man`

use std::path::PathBuf;

use clap::CommandFactory;

use super::Cli;
use crate::host::failure::{Failure, Outcome};
use crate::host::files::Sink;
use crate::host::text::printable;

/// Print a shell's completion script
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  stonemill completions bash > ~/.local/share/bash-completion/completions/stonemill
  stonemill completions fish > ~/.config/fish/completions/stonemill.fish")]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Outcome<u8> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "stonemill", &mut script);
        Sink::put(None, &script).map(|()| 0)
    }
}

/// Print the manual page, or write a page for each command
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  stonemill man | man -l -
  stonemill man -o ~/.local/share/man/man1")]
pub struct Man {
    /// The folder for all the pages
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

impl Man {
    pub fn run(self) -> Outcome<u8> {
        let mut tool = Cli::command().disable_help_subcommand(true);
        tool.build();
        if let Some(folder) = &self.output {
            std::fs::create_dir_all(folder).map_err(|error| Failure::writing(printable(folder), error))?;
        }
        for command in std::iter::once(&tool).chain(tool.get_subcommands().filter(|_| self.output.is_some())) {
            let (page, mut text) = (clap_mangen::Man::new(command.clone()), Vec::new());
            page.render(&mut text).map_err(Failure::unable)?;
            Sink::put(self.output.as_ref().map(|folder| folder.join(page.get_filename())).as_deref(), &text)?;
        }
        Ok(0)
    }
}
