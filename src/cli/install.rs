//! `stonemill completions` and `stonemill man`

use std::path::PathBuf;

use crate::host::{Failure, Outcome, Sink, allow_closed_pipe, writing};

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
    pub fn run(self, mut tool: clap::Command) -> Outcome<u8> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut tool, "stonemill", &mut script);
        allow_closed_pipe(Sink::put(None, &script)).map(|()| 0)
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
    pub fn run(self, tool: clap::Command) -> Outcome<u8> {
        let mut tool = tool.disable_help_subcommand(true);
        tool.build();
        let render = |command: &clap::Command| {
            let page = clap_mangen::Man::new(command.clone());
            let mut text = Vec::new();
            page.render(&mut text).map(|()| (page.get_filename(), text)).map_err(Failure::unable)
        };
        let Some(folder) = &self.output else {
            return allow_closed_pipe(Sink::put(None, &render(&tool)?.1)).map(|()| 0);
        };
        std::fs::create_dir_all(folder).map_err(writing(folder))?;
        let nested = tool.get_subcommands().flat_map(clap::Command::get_subcommands);
        let pages = std::iter::once(&tool).chain(tool.get_subcommands()).chain(nested).map(|command| {
            let (name, text) = render(command)?;
            Sink::holding(Some(&folder.join(name)), &text)
        });
        Sink::commit_all(pages.collect::<Outcome<Vec<_>>>()?).map(|()| 0)
    }
}
