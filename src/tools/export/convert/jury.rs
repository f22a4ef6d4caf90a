//! Writing a package's validators and checker, in the Kattis protocol. Other protocols get an adapter from `data/adapters`.

use super::conversion::{Conversion, plain_name};
use crate::games::game::assets;
use crate::host::Outcome;
use crate::host::cache::Key;
use crate::judge::package::{Program, ProgramPath, Validators};
use crate::judge::{CheckerProtocol, Sources};
use crate::tools::export::draft::Format;

/// The line of `adapters/answers.py` that the checksums follow.
const PLACE_FOR_ANSWERS: &str = "KNOWN = \"\"\"\n";

/// `programs`, each with the name that its scripts end in, behind an adapter that is the folder's `run`.
fn adapted(programs: &[(&str, &Program)], adapter: &str) -> Outcome<Sources> {
    let mut all = Sources::default();
    let mut build = "#!/bin/sh\nset -e\n".to_owned();
    for (role, program) in programs {
        all.files.extend(program.sources.with_scripts(&format!("-{role}"))?.files);
        build += &format!("./build-{role}\n");
    }
    all.files.insert("build".to_owned(), build.into());
    all.files.insert("run".to_owned(), assets::text(&format!("adapters/{adapter}")).into());
    Ok(all)
}

/// problemtools has no shell among its languages, and wants both scripts where there is one.
fn needs_scripts(sources: &Sources) -> bool {
    sources.has_scripts()
        || sources.language.is_some_and(|language| ["shell", "bash"].contains(&language.code.as_str()))
}

fn portable(sources: &Sources) -> Outcome<Sources> {
    if needs_scripts(sources) { sources.with_scripts("") } else { Ok(sources.clone()) }
}

impl Conversion<'_> {
    fn write_program(&mut self, folder: &str, program: &Program) -> Outcome {
        let Program { place, sources } = program;
        let name = plain_name(place.name());
        let stem = name.rsplit_once('.').map_or(&name[..], |(stem, _)| stem);
        match sources.files.values().collect::<Vec<_>>()[..] {
            _ if self.package.jury.protocol == CheckerProtocol::Testlib => self
                .archive
                .add_all(&format!("{folder}/{stem}"), &adapted(&[("validator", program)], "testlib-validator.sh")?),
            [text] if !needs_scripts(sources) && self.package.tree.path(&place.path).is_file() => {
                self.archive.add(&format!("{folder}/{name}"), text)
            }
            _ => self.archive.add_all(&format!("{folder}/{stem}"), &portable(sources)?),
        }
    }

    pub fn write_validators(&mut self, folder: &str, validators: &Validators) -> Outcome {
        let package = self.package;
        for (path, _) in &validators.scripts {
            let name = path.split('/').nth(1).unwrap_or_default().trim_end_matches(".ctd");
            self.archive.add(
                &format!("{folder}/{}.ctd", plain_name(name)),
                package.metadata.substitute(&package.tree.read(path)?),
            )?;
        }
        for program in &validators.programs {
            self.write_program(folder, program)?;
        }
        // The judge may have what it takes to run these.
        for (path, _) in &validators.unusable {
            let is_folder = package.tree.path(path).is_dir();
            let program = package.read_program(&ProgramPath::new(path))?;
            let within =
                if is_folder { format!("{folder}/{}", plain_name(program.place.name())) } else { folder.to_owned() };
            self.archive.add_all(&within, &program.sources)?;
        }
        Ok(())
    }

    /// Writes an answer validator that knows the package's own answers.
    pub fn write_known_answers(&mut self) -> Outcome {
        let mut known = PLACE_FOR_ANSWERS.to_owned();
        for test in &self.tests.set.tests {
            if let Some(answer) = self.check.answer_to(self.tests.set, test)? {
                known +=
                    &format!("{} {}\n", test.input.hashed(Key::bare())?.name(), answer.hashed(Key::bare())?.name());
            }
        }
        self.archive
            .add("answer_validators/answers.py", assets::text("adapters/answers.py").replace(PLACE_FOR_ANSWERS, &known))
    }

    /// The package's checkers or its interactor, as programs of the Kattis protocol.
    fn output_validators(&self) -> Outcome<Vec<(String, Sources)>> {
        let jury = &self.package.jury;
        let programs = jury
            .checkers
            .iter()
            .map(|own| ("checker", own))
            .chain(jury.interactor.iter().map(|own| ("interactor", own)));
        let programs = Vec::from_iter(programs);
        if jury.protocol == CheckerProtocol::Testlib && !programs.is_empty() {
            return Ok(vec![("testlib".to_owned(), adapted(&programs, "testlib.py")?)]);
        }
        let name = |program: &Program| plain_name(program.place.name().split('.').next().unwrap_or_default());
        programs.into_iter().map(|(_, program)| Ok((name(program), portable(&program.sources)?))).collect()
    }

    /// Returns whether there is one. Judges that do not know the Kattis format get its default validator too.
    pub fn write_output_validators(&mut self) -> Outcome<bool> {
        let validators = self.output_validators()?;
        for (name, sources) in &validators {
            match self.request.format {
                Format::Kattis | Format::Domjudge => {
                    self.archive.add_all(&format!("output_validators/{name}"), sources)
                }
                Format::Bapc => self.archive.add_all("output_validator", sources),
                _ => self.archive.add_all("output_validator", &sources.with_scripts("")?),
            }?;
        }
        if validators.is_empty() && matches!(self.request.format, Format::Dmoj | Format::Oj) {
            let files = [("run".to_owned(), assets::text("adapters/compare.py").into())].into();
            self.archive.add_all("output_validator", &Sources { files, ..Sources::default() }.with_scripts("")?)?;
        }
        Ok(!validators.is_empty())
    }

    /// The flags of the output validator on a test. Polygon's default comparison minds letter case.
    pub fn output_flags(&self, name: &str) -> Outcome<Vec<String>> {
        let jury = &self.package.jury;
        let has_none = self.package.polygon.is_some() && jury.checkers.is_empty() && jury.interactor.is_none();
        if has_none { Ok(vec!["case_sensitive".to_owned()]) } else { self.package.output_flags(name) }
    }
}
