//! A package's own tests, as a set. Those that are not there yet are made first.

use std::collections::HashSet;
use std::path::Path;

use super::TestSet;
use super::entry::{Omissions, TestEntry};
use super::making::make_tests;
use super::search::search;
use super::selection::Selection;
use crate::host::{Monitor, Outcome};
use crate::judge::package::{Package, SAMPLE, SECRET, TestRecipe, slashed};
use crate::judge::problem::Problem;

impl TestSet {
    /// All tests of the package that `problem` is, or those of a `group`.
    pub fn of_package(
        problem: &Problem,
        group: Option<&str>,
        selection: Selection,
        monitor: &dyn Monitor,
    ) -> Outcome<Self> {
        let package = problem.package().expect("only a package has tests of its own");
        let own = package.tests(group)?;
        let selection = Selection { own: Some(own.clone()), ..selection };
        let polygon_tests = package.polygon.iter().flat_map(|polygon| &polygon.tests).filter(|test| {
            let kind = if test.is_sample { SAMPLE } else { SECRET };
            own.groups.iter().any(|group| group == kind || *group == test.group) && selection.picks(test.input.as_ref())
        });
        let of_polygon = HashSet::<_>::from_iter(polygon_tests.clone().map(|test| &test.input));
        let is_wanted = |test: &TestRecipe| match Path::new(&test.input).strip_prefix("data") {
            _ if package.polygon.is_some() => of_polygon.contains(&test.input),
            relative => relative.is_ok_and(|relative| selection.is_in_a_group(relative) && selection.picks(relative)),
        };
        let mut omissions = Omissions::default();
        omissions.remarks.unchecked = make_tests(problem, &is_wanted, monitor)?;
        let mut lacks_tests = !omissions.remarks.unchecked.is_empty();

        let tests = if package.polygon.is_some() {
            let files = package.tree.files_by_name();
            let entries = polygon_tests.filter_map(|test| {
                let entry = TestEntry::new(files.get(&test.input)?.clone(), test.input.as_str().into());
                Some(TestEntry { answers: Vec::from_iter(files.get(&test.answer).cloned()), ..entry })
            });
            entries.collect()
        } else {
            search(&package.tree.origin, Ok(package.tree.listing()), &selection, &mut omissions)
        };
        let is_secret = |test: &TestEntry| package.polygon.is_some() || test.relative.path().starts_with(SECRET);
        if own.is_whole && selection.globs.is_empty() && !tests.iter().any(is_secret) {
            omissions.remarks.unchecked.push(no_secret_tests(package));
            lacks_tests = true;
        }
        Ok(Self { lacks_tests, ..Self::of(tests, omissions, selection)? })
    }
}

/// Says that a package has no secret tests, and what seems to make them.
fn no_secret_tests(package: &Package) -> String {
    let is_maker = |path: &String| {
        let name = path.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
        let is_named_so = name.starts_with("gen") || name.starts_with("make");
        path.starts_with("generators/") || is_named_so && (path.starts_with("data") || !path.contains('/'))
    };
    let paths = package.tree.listing().into_iter().map(|listed| slashed(&listed.relative));
    let makers = paths.filter(|path| is_maker(path) && !package.tree.path(package.plan.file).exists());
    let how = makers.min_by_key(|path| !path.ends_with(".sh")).map(|maker| {
        let maker = package.tree.title(&maker);
        format!(": it seems to make them with {maker}, and only generators.yaml is followed here, so run its own generators first")
    });
    format!("{}: the package has no secret tests{}", package.tree.title("data/secret"), how.unwrap_or_default())
}
