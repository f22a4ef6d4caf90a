//! Writing down how a program is built and run, as the Kattis format's `build` and `run` scripts.

use std::ffi::OsString;

use super::sources::{Sources, capitalised, is_runnable, stem};
use super::template::{Command, Template};
use crate::host::Outcome;

impl Sources {
    /// The same program with a `build` and a `run` script, so that another judge's tools need not know its language.
    /// With a `suffix` to the names of the scripts and the binary, several programs can share a folder.
    pub fn with_scripts(&self, suffix: &str) -> Outcome<Self> {
        // This stands for the program's folder until the words have been quoted.
        const HERE: &str = "\u{e000}";
        let within = |file: &str| OsString::from(format!("{HERE}/{file}"));
        let value_of = |placeholder: &str| {
            Ok(vec![match placeholder {
                "files" => return Ok(self.compiled.iter().map(|file| within(file)).collect()),
                "mainfile" => within(self.main_file()),
                "path" => HERE.into(),
                "temporary" => within(".build"),
                "binary" => within(&format!("program{suffix}")),
                "mainclass" => self.entry_point().into(),
                "Mainclass" => capitalised(stem(self.main_file())).into(),
                "memlim" => "2048".into(),
                "python" => "python3".into(),
                other => other.into(),
            }])
        };
        let script = |template: &Template, arguments: &str| {
            let Command { environment, words } = template.expand(&value_of)?;
            let quoted = |word: OsString| {
                let parts = Vec::from_iter(word.to_string_lossy().split(HERE).map(|part| match part {
                    "" => String::new(),
                    _ => shlex::try_quote(part).unwrap_or_default().into_owned(),
                }));
                parts.join("\"$here\"")
            };
            let variables =
                environment.into_iter().map(|(name, value)| format!("export {}={}\n", name.display(), quoted(value)));
            let variables = String::from_iter(variables);
            let line = Vec::from_iter(words.into_iter().map(quoted)).join(" ");
            Outcome::Ok(format!(
                "#!/bin/sh\nhere=$(cd \"$(dirname \"$0\")\" && pwd)\n{variables}exec {line}{arguments}\n"
            ))
        };
        let mut files = self.files.clone();
        if let Some(language) = self.language {
            files.insert(format!("run{suffix}"), script(&language.run, " \"$@\"")?.into());
            if let Some(compile) = &language.compile {
                files.insert(format!("build{suffix}"), script(&self.with_standard(compile), "")?.into());
            }
        }
        // problemtools wants both scripts, and each with its interpreter.
        files.entry(format!("build{suffix}")).or_default();
        for (_, text) in files.iter_mut().filter(|(name, text)| {
            name.strip_suffix(suffix).is_some_and(|name| ["build", "run"].contains(&name)) && !is_runnable(text)
        }) {
            text.splice(0..0, *b"#!/bin/sh\n");
        }
        Ok(Self { files, ..Self::default() })
    }
}
