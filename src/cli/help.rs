//! The tool's help, with its commands grouped by job. clap can list them only under one heading.

use std::fmt::Write;

use clap::Command;

const JOBS: [(&str, &[&str]); 6] = [
    ("Solve pile games", &["solve", "explain"]),
    ("Make and check test data", &["infer", "gen", "validate", "cut", "split"]),
    ("Test a solution", &["stress", "run", "check"]),
    ("Test a judge", &["package", "loadtest"]),
    ("Measure speed", &["bench"]),
    ("Set up", &["completions", "man"]),
];

/// `tool`, with its commands listed by job.
pub fn grouped(mut tool: Command) -> Command {
    tool.build();
    let heading = *tool.get_styles().get_header();
    let name = *tool.get_styles().get_literal();
    let mut groups = String::new();
    for (job, commands) in JOBS {
        let _ = writeln!(groups, "{heading}{job}:{heading:#}");
        for command in commands.iter().filter_map(|command| tool.find_subcommand(command)) {
            let nested = command.get_subcommands().filter(|own| own.get_name() != "help");
            let nested = nested.map(|own| (format!("{} {}", command.get_name(), own.get_name()), own));
            for (words, command) in [(command.get_name().to_owned(), command)].into_iter().chain(nested) {
                let _ = writeln!(groups, "  {name}{words:<11}{name:#}  {}", command.get_about().unwrap_or_default());
            }
        }
        groups.push('\n');
    }
    tool.help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{groups}{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    ))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_command_has_one_line_that_fits_a_terminal() {
        let help = super::grouped(crate::cli::Cli::command()).render_help().to_string();
        for command in crate::cli::Cli::command().get_subcommands() {
            let start = format!("  {:<11}  ", command.get_name());
            assert_eq!(help.lines().filter(|line| line.starts_with(&start) && line.len() <= 80).count(), 1, "{start}");
        }
    }
}
