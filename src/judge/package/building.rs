//! Building a package's programs, and a user's solution as the package's judge would. The package is never changed.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use super::Package;
use super::format::SUBMISSION_SETTINGS;
use super::program::{Program, ProgramPath, is_header, read_files};
use super::rules::Submission;
use crate::host::{Failure, Outcome, lock, printable, writing};
use crate::judge::build::{
    Executable, Language, Sources, Toolchain, as_unable, find_on_path, is_named_main, source_at,
};
use crate::judge::helpers::Invocation;
use crate::judge::scratch::ScratchFolder;

impl Package {
    /// How the jury's programs are built. A user's checker or generator finds the package's `testlib.h` too.
    pub fn toolchain(&self) -> Toolchain {
        let programs = self.jury.checkers.iter().chain(&self.jury.inputs.programs).chain(&self.jury.interactor);
        let mut headers = programs.flat_map(|program| &program.place.resources).filter(|file| is_header(file));
        let headers = headers.next().and_then(|file| std::path::absolute(self.tree.path(file).parent()?).ok());
        Toolchain { bounds: self.metadata.compilation, headers, ..Toolchain::new(self.rights.clone()) }
    }

    /// Judges run Python with PyPy, and time limits are set by that.
    fn toolchain_of_submissions(&self) -> Toolchain {
        let python = if find_on_path("pypy3".as_ref()).is_some() { "pypy3" } else { "python3" };
        let memory_mib = self.metadata.limits.memory_mib;
        Toolchain { python, memory_mib, sanitizes: self.sanitizes, headers: None, ..self.toolchain() }
    }

    pub fn read_program(&self, place: &ProgramPath) -> Outcome<Program> {
        place.read(&self.tree, &self.metadata)
    }

    /// Calls `build` unless the program has been built. Different programs can be built at the same time.
    fn once(&self, place: &ProgramPath, build: impl FnOnce() -> Outcome<Executable>) -> Outcome<Arc<Executable>> {
        let built = Arc::clone(lock(&self.built).entry(place.clone()).or_default());
        built.get_or_init(|| build().map(Arc::new)).clone()
    }

    /// Builds one of the jury's programs.
    pub fn build_helper(&self, program: &Program) -> Outcome<Arc<Executable>> {
        let title = self.tree.title(&program.place.path);
        self.once(&program.place, || match program.is_known() {
            true => {
                Executable::build(program.sources.clone(), &title, &Toolchain { headers: None, ..self.toolchain() })
            }
            false => Err(unable!("{title} is in no known language")),
        })
        .map_err(as_unable)
    }

    /// One of the jury's programs, to be run in its own copy of its folder.
    pub fn invocation(&self, role: &str, program: &Program, flags: Vec<String>) -> Outcome<Invocation> {
        let executable = self.build_helper(program)?;
        let run = executable.with_arguments::<&str>([]).within(executable.folder().expect("it was built"));
        let name = format!("{role}{}", printable(program.place.name()));
        Ok(Invocation { flags, ..Invocation::new(name, run, self.jury.protocol) })
    }

    /// The input validators that are programs, with the flags of `test` or else of `group`.
    pub fn input_programs(&self, test: &Path, group: Option<&str>) -> Outcome<Vec<Invocation>> {
        let place = group.map_or_else(|| Ok(self.test_name(test)), |name| self.group(name))?;
        let setup = self.setup_at(&place)?;
        let invoke = |program: &Program| {
            let flags = [self.input_flags(&place, program.place.name())?, setup.arguments.clone()].concat();
            let mut invocation = self.invocation("", program, flags)?;
            if !setup.files.files.is_empty() {
                let folder = ScratchFolder::new()?;
                [&program.sources, &setup.files]
                    .iter()
                    .try_for_each(|own| own.write_to(folder.root()))
                    .map_err(writing(folder.root()))?;
                invocation.run = invocation.run.within(folder.root());
                invocation.folder = Some(folder.into());
            }
            Ok(invocation)
        };
        self.jury.inputs.programs.iter().map(invoke).collect()
    }

    /// The answer validators that are programs.
    pub fn answer_programs(&self, test: &Path) -> Outcome<Vec<Invocation>> {
        let place = self.test_name(test);
        let invoke = |program: &Program| self.invocation("", program, self.answer_flags(&place, program.place.name())?);
        self.jury.answers.programs.iter().map(invoke).collect()
    }

    fn judging(&self, role: &str, program: &Program, test: &Path) -> Outcome<Invocation> {
        let name = self.test_name(test);
        let polygon = self.polygon.as_ref();
        let points = polygon
            .and_then(|polygon| Some(if polygon.are_points_percent { 100.0 } else { polygon.test(&name)?.points }));
        let invocation = self.invocation(role, program, self.output_flags(&name)?)?;
        Ok(Invocation {
            limits: self.metadata.validation,
            full_points: points.filter(|points| *points > 0.0),
            ..invocation
        })
    }

    pub fn checkers(&self, test: &Path) -> Outcome<Vec<Invocation>> {
        self.jury.lack.clone().map_or(Ok(()), Err)?;
        let role = if self.polygon.is_some() { "the checker " } else { "the output validator " };
        self.jury.checkers.iter().map(|program| self.judging(role, program, test)).collect()
    }

    pub fn interactor(&self, test: &Path) -> Outcome<Option<Invocation>> {
        self.jury.lack.clone().filter(|_| self.metadata.is_interactive).map_or(Ok(()), Err)?;
        self.jury.interactor.as_ref().map(|program| self.judging("the interactor ", program, test)).transpose()
    }

    /// Fails if a judge would not take these `sources`. Otherwise returns them with the package's included files.
    fn as_submitted(&self, mut sources: Sources, title: &str) -> Outcome<Sources> {
        let code = sources.language.map(|language| &language.code);
        let name = sources.language.map_or("", |language| &language.name);
        if let Some((allowed, code)) =
            self.metadata.languages().zip(code).filter(|(allowed, code)| !allowed.contains(code))
        {
            return Err(at_fault!(
                "{title} is in {name} ({code}), and the package allows only {}",
                printable(allowed.join(", "))
            ));
        }
        if let Some(most) = self.metadata.code_limit.filter(|&most| sources.bytes() > most) {
            return Err(at_fault!("{title} has {} bytes, and limits.code allows {most}", sources.bytes()));
        }
        let folders = code.map(String::as_str).into_iter().chain(["default"]).map(|code| format!("include/{code}"));
        let Some(folder) = folders.into_iter().find(|folder| self.tree.path(folder).is_dir()) else {
            return Ok(sources);
        };
        let included = read_files(&self.tree, &self.metadata, &folder)?;
        let is_source = |name: &&String| sources.language.is_some_and(|language| language.may_have(name.as_ref()));
        let added = Vec::from_iter(
            included.keys().filter(is_source).filter(|name| !sources.files.contains_key(*name)).cloned(),
        );
        // An included file with the default name is a driver. Any other must not be taken for the start of the program.
        let driver = included.keys().filter(is_source).find(|name| is_named_main(name));
        sources.entry = driver.cloned().or(sources.entry.clone()).or_else(|| Some(sources.main_file().to_owned()));
        sources.compiled.extend(added);
        sources.files.extend(included);
        Ok(sources)
    }

    /// Builds a submission, or a solution that gives the answers. A failure with exit code 1 is the program's own.
    pub fn build(&self, place: &ProgramPath) -> Outcome<Arc<Executable>> {
        self.once(place, || {
            let title = self.tree.title(&place.path);
            let program = self.read_program(place)?;
            let toolchain = self.toolchain_of_submissions();
            if !program.is_known() && self.metadata.is_submit_answer {
                return Ok(Executable::of_answers(program.sources, &toolchain));
            } else if !program.is_known() {
                return Err(Failure::unable(match &place.language {
                    Some(code) => format!("its language, {}, is not known", printable(code)),
                    None => "it is in no known language".to_owned(),
                }));
            }
            let sources = self.as_submitted(program.sources, &title)?;
            let is_class = |entry: &String| {
                [".java", ".kt"].iter().any(|end| sources.main_file().ends_with(end) && !entry.ends_with(end))
            };
            if let Some(entry) =
                place.entrypoint.as_ref().filter(|entry| !sources.files.contains_key(*entry) && !is_class(entry))
            {
                return Err(at_fault!(
                    "{title} has no file {}, which {SUBMISSION_SETTINGS} gives as its entrypoint",
                    printable(entry)
                ));
            }
            Executable::build(sources, &title, &toolchain)
        })
    }

    /// Builds a user's solution. Also returns whether it needs a working directory of its own, for the included files.
    pub fn build_command(&self, command: Vec<OsString>) -> Outcome<(Executable, bool)> {
        let title = printable(&command[0]);
        let toolchain = Toolchain { headers: self.toolchain().headers, ..self.toolchain_of_submissions() };
        let own = source_at(command[0].as_ref())?;
        let sources = self.as_submitted(own.clone().unwrap_or_default(), &title)?;
        match own {
            _ if sources.entry.is_none() => Executable::of_command(command, &toolchain).map(|built| (built, false)),
            Some(_) => Ok((Executable::build(sources, &title, &toolchain)?.given_as(command), true)),
            None => {
                let mut executable = Executable::of_command(command, &toolchain)?;
                executable.sources = sources;
                Ok((executable, true))
            }
        }
    }

    /// The submissions that must pass every test: the model solution first, and then those that start soonest.
    pub fn accepted(&self) -> Outcome<Vec<Submission>> {
        let mut accepted = self.submissions()?;
        accepted.retain(Submission::must_be_accepted);
        let startup = |submission: &Submission| {
            Language::of(submission.name.as_ref())
                .map_or((1, true), |language| (language.startup, language.trace.is_none()))
        };
        accepted.sort_by_key(|submission| (!submission.is_model, startup(submission)));
        Ok(accepted)
    }

    /// Whether `file` has the text of `submission`. One of several files must also have copies of the others beside it.
    pub fn is_source_of(&self, submission: &Submission, file: &Path) -> bool {
        let has_text = |path: &Path, text: &Vec<u8>| {
            path.metadata().is_ok_and(|own| own.len() == text.len() as u64)
                && std::fs::read(path).is_ok_and(|own| own == *text)
        };
        let files = self.tree.read_program(&submission.program.path).unwrap_or_default();
        let has_others =
            |main: &String| files.iter().all(|(name, text)| name == main || has_text(&file.with_file_name(name), text));
        files.iter().any(|(name, text)| has_text(file, text) && has_others(name))
    }
}
