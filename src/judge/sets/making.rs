//! Making the tests that a package describes and does not hold. They go to the cache, and never into the package.
//!
//! A file that the package holds is used as it is. All inputs are made first, then the answers, and then the links.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::engine::Engine;
use crate::engine::input::Decoding;
use crate::host::cache::Key;
use crate::host::files::is_regular;
use crate::host::process::{End, Run};
use crate::host::{Failure, Monitor, Outcome, Pool, WriteWith, printable, shell_words, writing};
use crate::judge::check::{Check, Dialect};
use crate::judge::inputs::InputFile;
use crate::judge::package::{Answerer, GeneratorCall, Package, ProgramPath, Submission, TestRecipe, read_files};
use crate::judge::problem::Problem;
use crate::judge::run::{Limits, Solution, TestCase, judge};
use crate::judge::scratch::ScratchFolder;
use crate::judge::verdict::Verdict;

/// The file in a generator's entry that holds what it printed.
const PRINTED: &str = ".printed";

struct Maker<'a> {
    problem: &'a Problem,
    package: &'a Package,
    /// The package's files before the present step.
    files: BTreeMap<String, InputFile>,
    submissions: &'a [Submission],
    accepted: &'a [Submission],
    monitor: &'a dyn Monitor,
}

/// Makes the wanted tests, on all cores. Returns a line for each that is missing and that nothing makes.
pub fn make_tests(
    problem: &Problem,
    is_wanted: &dyn Fn(&TestRecipe) -> bool,
    monitor: &dyn Monitor,
) -> Outcome<Vec<String>> {
    let Some(package) = problem.package().filter(|package| !package.plan.recipes.is_empty()) else {
        return Ok(Vec::new());
    };
    let recipes = &package.plan.recipes;
    let links = Vec::from_iter(recipes.iter().filter(|test| test.same_as.is_some() && is_wanted(test)));
    let linked = HashSet::<_>::from_iter(links.iter().flat_map(|test| &test.same_as));
    let originals =
        recipes.iter().filter(|test| test.same_as.is_none() && (is_wanted(test) || linked.contains(&test.input)));
    let originals = Vec::from_iter(originals);

    let engine = Engine::new();
    let submissions = &package.submissions()?;
    let accepted = &package.accepted()?;
    let maker = || Maker { problem, package, files: package.tree.files_by_name(), submissions, accepted, monitor };
    let inputs = maker();
    engine.in_order(engine.threads(), originals.iter(), |_, test| inputs.make_input(test), Ok)?;
    let answers = maker();
    engine.in_order(engine.threads(), originals.iter(), |engine, test| answers.make_answer(test, engine), Ok)?;
    let made = maker();
    let by_input = HashMap::<_, _>::from_iter(originals.iter().map(|test| (&test.input, *test)));
    for link in links.iter().filter(|link| made.find(&link.input).is_none()) {
        let original = by_input[link.same_as.as_ref().expect("it is a link")];
        made.add_missing(link, made.files_of(original));
    }
    let missing = originals.iter().filter(|test| made.find(&test.input).is_none() && made.files_of(test).is_empty());
    let file = package.tree.title(package.plan.file);
    Ok(missing
        .map(|test| {
            format!("{}: it is missing, and {file} does not say how to make it", package.tree.title(&test.input))
        })
        .collect())
}

/// A test's files, each with its extension.
type TestFiles = BTreeMap<&'static str, InputFile>;

/// The regular files in `folder` that are named `stem` and the extension of a test's file.
fn files_in(folder: &Path, stem: &str) -> TestFiles {
    let paths = TestRecipe::EXTENSIONS.map(|extension| (extension, folder.join(format!("{stem}.{extension}"))));
    paths
        .into_iter()
        .filter(|(_, path)| is_regular(path))
        .map(|(extension, path)| (extension, InputFile::new(&path)))
        .collect()
}

impl Maker<'_> {
    fn find(&self, name: &str) -> Option<&InputFile> {
        ["", ".gz", ".zst"].iter().find_map(|end| self.files.get(&format!("{name}{end}")))
    }

    fn files_of(&self, test: &TestRecipe) -> TestFiles {
        let file = |extension| {
            let name = test.file(extension);
            // Settings are read from the disk, so those in a zip are taken from their unpacked copy.
            let unpacked = (extension == "yaml").then(|| InputFile::new(&self.package.tree.path(&name)));
            self.find(&name).map(|file| (extension, unpacked.unwrap_or_else(|| file.clone())))
        };
        TestRecipe::EXTENSIONS.into_iter().filter_map(file).collect()
    }

    fn add_missing(&self, test: &TestRecipe, files: TestFiles) {
        for (extension, file) in files {
            if self.find(&test.file(extension)).is_none() {
                self.package.tree.add_made(&test.file(extension), &file);
            }
        }
    }

    fn failure(&self, test: &TestRecipe, cause: impl std::fmt::Display) -> Failure {
        self.package.tree.malformed(self.package.plan.file, format!("{}: {cause}", test.input))
    }

    fn make_input(&self, test: &TestRecipe) -> Outcome {
        if self.package.polygon.is_some() {
            [&test.input, &test.answer].into_iter().try_for_each(|name| self.convert_line_ends(name))?;
        }
        let held = self.find(&test.input);
        if held.is_some() && self.find(&test.answer).is_some() {
            return Ok(());
        }
        let generator = test.generator.as_ref().filter(|_| held.is_none());
        let mut files = generator.map(|call| self.generate(test, call)).transpose()?.unwrap_or_default();
        if let Some(stem) = &test.copy {
            let copied = self.files_of(&TestRecipe {
                input: format!("{stem}.in"),
                answer: format!("{stem}.ans"),
                ..TestRecipe::default()
            });
            if copied.is_empty() && held.is_none() {
                return Err(self.failure(test, format!("copy names {stem}.in, and there is no such file")));
            }
            files.extend(copied);
        }
        if !test.texts.is_empty() {
            let key = Key::new("texts").with_all(test.texts.iter().flat_map(|(extension, text)| [*extension, text]));
            let write = |folder: &Path| {
                let written = test
                    .texts
                    .iter()
                    .try_for_each(|(extension, text)| fs::write(folder.join(format!("testcase.{extension}")), text));
                written.map_err(writing(folder))
            };
            files.extend(files_in(&self.package.cache()?.find_or_make(&key, write)?, "testcase"));
        }
        // An answer that is written for the recipe's input does not fit another that the package holds.
        let hash = |file: &InputFile| file.hashed(Key::new("text")).map(|key| key.name());
        if held.is_none() || files.get("in").map(hash).transpose()? == held.map(hash).transpose()? {
            self.add_missing(test, files);
        }
        Ok(())
    }

    /// Polygon gives a test the line ends of the system that the package is for, and testlib wants those of this one.
    fn convert_line_ends(&self, name: &str) -> Outcome {
        let Some(file) = self.files.get(name).filter(|file| file.refusal().is_none()) else { return Ok(()) };
        let mut has_returns = false;
        let mut look = WriteWith(|bytes: &[u8]| {
            has_returns |= memchr::memchr(b'\r', bytes).is_some();
            Ok(())
        });
        file.copy_to(Decoding::UNPACKED, &Pool::alone(), &mut look, "")?;
        if has_returns {
            let entry = self.package.cache()?.find_or_make(&file.hashed(Key::new("line ends"))?, |folder| {
                let mut copy = BufWriter::new(File::create_new(folder.join("text")).map_err(writing(folder))?);
                let mut convert = WriteWith(|bytes: &[u8]| {
                    bytes.split(|&byte| byte == b'\r').try_for_each(|part| copy.write_all(part))
                });
                file.copy_to(Decoding::UNPACKED, &Pool::alone(), &mut convert, &printable(folder))?;
                copy.flush().map_err(writing(folder))
            })?;
            self.package.tree.add_made(name, &InputFile::new(&entry.join("text")));
        }
        Ok(())
    }

    fn generate(
        &self,
        test: &TestRecipe,
        GeneratorCall { program, tries, file }: &GeneratorCall,
    ) -> Outcome<TestFiles> {
        if !self.package.tree.path(&program.path).exists() {
            return Err(self.failure(test, format!("there is no generator {}", program.path)));
        }
        let program = self.package.read_program(program)?;
        let key = tries.iter().fold(program.sources.key(), Key::with_all);
        let entry = self.package.cache()?.find_or_make(&key, |folder| {
            self.monitor.status(format!("making {}", printable(&test.input)));
            let generator = self.package.build_helper(&program)?;
            let mut complaint = String::new();
            for arguments in tries {
                let emptied = fs::remove_dir_all(folder).and_then(|()| fs::create_dir(folder));
                emptied.map_err(writing(folder))?;
                let output = Some(folder.join(PRINTED).into());
                let finished = Run {
                    output,
                    bounds: self.package.metadata.generation,
                    ..generator.with_arguments(arguments).within(folder)
                }
                .run()?;
                let command = shell_words(&[&[program.place.name().to_owned()], &arguments[..]].concat());
                complaint = format!(
                    "`{command}` failed ({}){}{}",
                    finished.end,
                    finished.crash_message(),
                    finished.refusal_hint()
                );
                match finished.end {
                    End::Exit(0) => return Ok(()),
                    End::Exit(_) | End::Signal(_) => {}
                    _ => break,
                }
            }
            Err(self.failure(test, complaint))
        })?;
        let mut files = files_in(&entry, "testcase");
        let printed = Some(entry.join(PRINTED)).filter(|printed| printed.metadata().is_ok_and(|file| file.len() > 0));
        let input = [entry.join(file)].into_iter().chain(printed).find(|path| is_regular(path));
        let input = input.ok_or_else(|| {
            self.failure(test, format!("{} printed nothing, and wrote no {file}", program.place.name()))
        })?;
        files.insert("in", InputFile::new(&input));
        Ok(files)
    }

    fn make_answer(&self, test: &TestRecipe, engine: &mut Engine) -> Outcome {
        let Some(input) = self.find(&test.input).filter(|_| self.find(&test.answer).is_none()) else { return Ok(()) };
        let package = self.package;
        let entry = match &test.answerer {
            Answerer::Nobody => return Ok(()),
            Answerer::Empty => package.cache()?.find_or_make(&Key::new("empty"), |folder| {
                fs::write(folder.join("answer"), "").map_err(writing(folder))
            })?,
            Answerer::Program(program) => self.solve(test, input, program, engine)?,
            Answerer::Accepted => {
                let first = self.accepted.iter().find(|submission| package.build(&submission.program).is_ok());
                let first = first
                    .ok_or_else(|| self.failure(test, "no solution is named, and no accepted submission works here"))?;
                self.solve(test, input, &first.program, engine)?
            }
        };
        package.tree.add_made(&test.answer, &InputFile::new(&entry.join("answer")));
        Ok(())
    }

    /// Returns the cache's entry that holds the answer. With an interactor, the answer is the file that it writes.
    fn solve(
        &self,
        test: &TestRecipe,
        input: &InputFile,
        program: &ProgramPath,
        engine: &mut Engine,
    ) -> Outcome<PathBuf> {
        let Self { problem, package, .. } = *self;
        if !package.tree.path(&program.path).exists() {
            return Err(self.failure(test, format!("there is no solution {}", program.path)));
        }
        // A submission is built with what `submissions.yaml` says of it.
        let program = self
            .submissions
            .iter()
            .map(|submission| &submission.program)
            .find(|own| own.path == program.path)
            .unwrap_or(program);
        let setup = &problem.setup(input.path())?;
        let included =
            package.tree.path("include").is_dir().then(|| read_files(&package.tree, &package.metadata, "include"));
        let included = included.transpose()?.unwrap_or_default();
        let others =
            [&setup.files].into_iter().chain(package.jury.interactor.iter().map(|interactor| &interactor.sources));
        let key = package.read_program(program)?.sources.key().with_all(others.map(|sources| sources.key().name()));
        let key = key.with_all(included.keys()).with_all(included.values()).with_all(&setup.arguments);
        let key = key.with(format!("{:?}", [&package.metadata.input_file, &package.metadata.output_file]));
        package.cache()?.find_or_make(&input.hashed(key)?, |folder| {
            self.monitor.status(format!("making {}", printable(&test.answer)));
            let solution =
                Solution::of_package(package, program).map_err(|failure| self.failure(test, failure.message))?;
            let scratch = ScratchFolder::new()?;
            let input = &scratch.plain(input, "input", engine.pool())?;
            let check = Check::new(problem, Dialect::PRINTED);
            let output = folder.join("answer");
            let case = TestCase {
                input,
                answer: None,
                setup,
                output: Some(&output),
                check: Some(&check).filter(|check| check.is_dialogue()),
            };
            let limits = Limits::of(problem);
            let limits = limits.for_reference(package.metadata.generation.kill_after.max(10 * limits.time));
            let judgement = judge(&solution, &case, &limits.for_program(&solution.executable), engine)?;
            match (judgement.verdict, judgement.detail) {
                (Verdict::Ran, detail) if detail.is_empty() => Ok(()),
                (Verdict::Ran, detail) => Err(self.failure(test, format!("{} printed nothing{detail}", program.path))),
                (Verdict::Accepted, _) => Ok(()),
                (_, detail) => Err(self.failure(test, format!("{} gave no answer: {detail}", program.path))),
            }
        })
    }
}
