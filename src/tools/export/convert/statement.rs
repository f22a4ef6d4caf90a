//! Carrying a package's statement over. Its text is not rewritten, beyond its constants, its title and its pictures' options.

use std::collections::BTreeMap;

use serde_json::Value;

use super::conversion::{Conversion, plain_name};
use crate::engine::input::Decoding;
use crate::host::{Outcome, Pool};
use crate::judge::InputFile;
use crate::judge::package::{entries, scalar};
use crate::tools::export::draft::Format;

/// Polygon's names of languages, the preferred ones first, with their codes.
const LANGUAGES: [(&str, &str); 10] = [
    ("english", "en"),
    ("russian", "ru"),
    ("chinese", "zh"),
    ("spanish", "es"),
    ("portuguese", "pt"),
    ("french", "fr"),
    ("german", "de"),
    ("ukrainian", "uk"),
    ("polish", "pl"),
    ("vietnamese", "vi"),
];
/// The parts of a Polygon statement, with their headings.
const SECTIONS: [(&str, &str); 6] = [
    ("legend", ""),
    ("input", "Input"),
    ("output", "Output"),
    ("interaction", "Interaction"),
    ("scoring", "Scoring"),
    ("notes", "Notes"),
];
const NAME_COMMAND: &str = "\\problemname{";

type Files = BTreeMap<String, Vec<u8>>;

fn read(file: &InputFile) -> Outcome<Vec<u8>> {
    let mut text = Vec::new();
    file.copy_to(Decoding::NONE, &Pool::alone(), &mut text, "").map(|()| text)
}

fn in_tex(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '^' | '~' => format!("\\{letter}{{}}"),
        other => other.into(),
    };
    text.chars().map(escaped).collect()
}

/// Polygon typesets by way of DVI, which must be told a picture's own size. The judges' LuaTeX refuses those options.
fn without_natural_sizes(tex: &str) -> String {
    const PICTURE: &str = "\\includegraphics[";
    let is_kept =
        |option: &&str| !["natwidth", "natheight", "bb"].contains(&option.split('=').next().unwrap_or_default().trim());
    let mend = |part: &str| match part.split_once(']') {
        Some((options, rest)) => format!("{}]{rest}", Vec::from_iter(options.split(',').filter(is_kept)).join(",")),
        None => part.to_owned(),
    };
    let mut parts = tex.split(PICTURE);
    Vec::from_iter(parts.next().map(str::to_owned).into_iter().chain(parts.map(mend))).join(PICTURE)
}

/// The language and the extension of a file such as `problem.en.tex`.
fn statement_of(file: &str) -> Option<(&str, &str)> {
    file.strip_prefix("problem.")?.split_once('.').filter(|(_, extension)| ["tex", "md", "pdf"].contains(extension))
}

impl Conversion<'_> {
    fn title_in(&self, language: &str) -> Option<String> {
        let name = &self.package.metadata.yaml.name;
        let any = || entries(name).next().map_or(name, |(_, title)| title);
        Some(name.get(language).unwrap_or_else(any)).filter(|title| !title.is_null()).map(scalar)
    }

    fn kattis_statement(&self) -> Outcome<Files> {
        let mut files = Files::new();
        for (name, file) in [self.files_in("problem_statement"), self.files_in("statement")].concat() {
            // Editors leave files with other names behind.
            if name.split('/').any(|part| plain_name(part) != part) {
                continue;
            }
            let mut text = read(&file)?;
            if name.ends_with(".md") {
                text = self.package.metadata.substitute(&text);
            } else if let Some(tex) = str::from_utf8(&text).ok().filter(|_| name.ends_with(".tex")) {
                let put = |tex: String, (name, value): (&String, &String)| {
                    tex.replace(&format!("\\constant{{{name}}}"), value)
                };
                text = self.package.metadata.constants().fold(tex.to_owned(), put).into();
            }
            let has_no_language = ["problem.tex", "problem.pdf"].contains(&name.as_str());
            files.entry(if has_no_language { name.replace('.', ".en.") } else { name }).or_insert(text);
        }
        Ok(files)
    }

    fn polygon_statement(&self) -> Outcome<Files> {
        for (language, code) in LANGUAGES {
            let own = [
                self.files_in(&format!("statement-sections/{language}")),
                self.files_in(&format!("statements/{language}")),
            ]
            .concat();
            let text =
                |wanted: &str| own.iter().find(|(name, _)| name == wanted).map(|(_, file)| read(file)).transpose();
            let properties = text("problem-properties.json")?
                .and_then(|json| serde_json::from_slice::<Value>(&json).ok())
                .unwrap_or_default();
            let mut body = String::new();
            for (key, heading) in SECTIONS {
                let section = text(&format!("{key}.tex"))?.map(|text| String::from_utf8_lossy(&text).into_owned());
                let section =
                    section.or(properties[key].as_str().map(str::to_owned)).filter(|text| !text.trim().is_empty());
                let heading = if heading.is_empty() { String::new() } else { format!("\\section*{{{heading}}}\n") };
                body.extend(section.map(|text| format!("\n{heading}{}\n", text.trim().replace("\r\n", "\n"))));
            }
            if !body.is_empty() {
                let body = without_natural_sizes(&body);
                let is_image = |name: &String| [".png", ".jpg", ".jpeg"].iter().any(|end| name.ends_with(end));
                let images =
                    own.iter().filter(|(name, _)| is_image(name)).map(|(name, file)| Ok((name.clone(), read(file)?)));
                return images
                    .chain([Ok((format!("problem.{code}.tex"), format!("{NAME_COMMAND}}}\n{body}").into()))])
                    .collect();
            }
        }
        Ok(Files::new())
    }

    /// Returns the problem's title in each language that has a statement.
    pub fn write_statements(&mut self) -> Outcome<BTreeMap<String, String>> {
        let format = self.request.format;
        let mut files =
            if self.package.polygon.is_some() { self.polygon_statement()? } else { self.kattis_statement()? };
        if format.is_kattis() && !files.keys().any(|file| statement_of(file).is_some()) {
            self.warnings.push("the problem has no statement, so the package has a page that says so".to_owned());
            files.insert(
                "problem.en.tex".to_owned(),
                format!("{NAME_COMMAND}}}\n\nThe statement is yet to be written.\n").into(),
            );
        }
        let languages = Vec::from_iter(files.keys().filter_map(|file| Some(statement_of(file)?.0.to_owned())));
        let mut titles = BTreeMap::new();
        for language in languages {
            let name = |extension: &str| format!("problem.{language}.{extension}");
            // The legacy format has only TeX.
            if format.is_legacy() && !files.contains_key(&name("tex")) {
                let markdown = files.remove(&name("md")).map(|text| String::from_utf8_lossy(&text).into_owned());
                let body =
                    markdown.map_or(format!("The statement is in {}.", in_tex(&name("pdf"))), |text| in_tex(&text));
                files.insert(name("tex"), format!("{NAME_COMMAND}}}\n\n{body}\n").into());
            }
            let tex = files.get(&name("tex")).and_then(|text| str::from_utf8(text).ok()).unwrap_or_default().to_owned();
            let in_statement =
                tex.split_once(NAME_COMMAND).and_then(|(_, rest)| rest.lines().next()?.trim_end().strip_suffix('}'));
            let in_statement = in_statement.filter(|title| !title.is_empty()).map(str::to_owned);
            // A legacy package has one name for all languages, if any.
            let is_plain = |title: &String| self.package.metadata.is_legacy && !title.contains(['\\', '$']);
            let title = in_statement.clone().filter(is_plain).or(self.title_in(&language)).or(in_statement);
            let title = title.unwrap_or_else(|| self.package.tree.short_name());
            if !tex.is_empty() && format != Format::Bapc {
                files.insert(
                    name("tex"),
                    tex.replace(&format!("{NAME_COMMAND}}}"), &format!("{NAME_COMMAND}{}}}", in_tex(&title))).into(),
                );
            }
            titles.insert(language, title);
        }
        let folder = if format.is_legacy() { "problem_statement" } else { "statement" };
        files.iter().try_for_each(|(name, text)| self.archive.add(&format!("{folder}/{name}"), text))?;
        // DOMjudge shows one file, and does not typeset it.
        let shown = files.iter().filter_map(|(name, text)| Some((statement_of(name)?, text)));
        if let Some(((_, extension), text)) = shown
            .min_by_key(|((language, extension), _)| (*extension != "pdf", *language != "en"))
            .filter(|_| format == Format::Domjudge)
        {
            self.archive.add(if extension == "pdf" { "problem.pdf" } else { "problem.txt" }, text)?;
        }
        Ok(titles)
    }
}
