//! Writing a package in another format. Nothing that decides a verdict or a score is dropped in silence.

mod batches;
mod conversion;
mod jury;
mod kattis;
mod metadata;
mod others;
mod statement;
mod submissions;

use self::conversion::Conversion;
use super::archive::Archive;
use super::draft::{Exported, Format, Request};
use crate::engine::Engine;
use crate::host::{Failure, Monitor, Outcome};
use crate::judge::check::{Check, Dialect};
use crate::judge::package::Activity;
use crate::judge::sets::{Selection, TestSet};
use crate::tools::run::PackageTests;

pub fn write(request: Request<'_>, archive: &mut Archive, monitor: &dyn Monitor) -> Outcome<Exported> {
    let Request { problem, format, .. } = request;
    let package = problem.package().expect("it is no game");
    package.jury.lack.clone().map_or(Ok(()), Err)?;
    let mut set = TestSet::of_package(problem, None, Selection::default(), monitor)?;
    set.take_snapshots();
    let remarks = set.omissions.all_remarks();
    if set.lacks_tests {
        return Err(Failure::unable(set.omissions.remarks.unchecked.join("; ")));
    }
    let gaps = [remarks.unchecked, package.gaps(Activity::Stressing)?].concat();
    let mut conversion = Conversion {
        request,
        package,
        tests: &PackageTests::new(package, &set)?,
        check: &Check::new(problem, Dialect::PRINTED),
        engine: &Engine::new(),
        files: package.tree.files_by_name(),
        monitor,
        archive,
        warnings: gaps.iter().map(|gap| format!("not converted: {gap}")).collect(),
    };
    conversion.refuse_what_is_lost()?;
    if format.is_kattis() { conversion.write_kattis() } else { conversion.write_other() }?;
    let warnings = conversion.warnings;
    // No test may have changed while it was copied.
    set.tests.iter().try_for_each(|test| test.before.unless_changed(Ok(())))?;
    Ok(Exported { tests: set.tests.len(), warnings })
}

impl Conversion<'_> {
    fn refuse_what_is_lost(&mut self) -> Outcome {
        use Format::{Bapc, Dmoj, Domjudge, Kattis, Oj};
        let package = self.package;
        let metadata = &package.metadata;
        let setups = self.tests.names.iter().map(|name| package.setup_at(name)).collect::<Outcome<Vec<_>>>()?;
        // Each feature, whether the package has it, and the formats that have it too. No solution works without these.
        let essential: [(&str, bool, &[Format]); 9] = [
            ("an interactive problem", metadata.is_interactive, &[Kattis, Bapc, Domjudge, Dmoj]),
            ("a multi-pass problem", metadata.most_passes > 1, &[Bapc, Domjudge]),
            ("a submit-answer problem", metadata.is_submit_answer, &[]),
            (
                "solutions that read or write named files",
                metadata.input_file.is_some() || metadata.output_file.is_some(),
                &[],
            ),
            ("arguments for the solution", setups.iter().any(|setup| !setup.arguments.is_empty()), &[Bapc]),
            ("files that come with a test", setups.iter().any(|setup| !setup.files.files.is_empty()), &[Bapc]),
            ("files that are included in submissions", package.tree.path("include").is_dir(), &[Kattis, Bapc]),
            ("a checker", !package.jury.checkers.is_empty(), &[Kattis, Bapc, Domjudge, Dmoj, Oj]),
            ("several output validators", package.jury.checkers.len() > 1, &[Kattis]),
        ];
        let format = self.request.format;
        if let Some((feature, ..)) = essential.iter().find(|(_, has, formats)| *has && !formats.contains(&format)) {
            return Err(self.cannot_express(feature));
        }
        let others = [
            ("scores", metadata.is_scored && !format.has_scores()),
            ("a static validator", package.jury.static_validator.is_some()),
            ("a limit on languages", metadata.languages().is_some() && format != Bapc),
        ];
        others.into_iter().filter(|(_, is_lost)| *is_lost).try_for_each(|(feature, _)| self.lose(feature))
    }
}
