//! A problem's statement, in TeX, Markdown and HTML.

use super::draft::Draft;
use crate::engine::counted;
use crate::games::game::Game;
use crate::judge::RunLimits;
use crate::judge::package::{Sentence, Statement};

enum Part {
    Heading(&'static str),
    Paragraph(String),
    List(Vec<String>),
}

/// The parts of the statement. `form` picks the TeX or the plain form of mathematics.
fn parts(package: &Draft<'_>, form: fn(&Sentence) -> &str) -> Vec<Part> {
    let Statement { legend, input, output, limits, is_lifted } = package.contents.statement();
    let prose = |text: &str| -> Vec<Part> {
        text.split("\n\n").map(|paragraph| Part::Paragraph(paragraph.trim().to_owned())).collect()
    };
    let mut parts = prose(&legend);
    parts.extend([Part::Heading("Input")].into_iter().chain(prose(&input)));
    parts.extend([Part::Heading("Output")].into_iter().chain(prose(&output)));
    parts.extend([Part::Heading("Limits"), Part::List(limits.iter().map(form).map(str::to_owned).collect())]);
    let RunLimits { memory_mib, output_mib, .. } = package.limits;
    let time = counted(package.seconds(), "second");
    parts.extend(prose(&format!(
        "A solution may use {time}, {memory_mib} MiB of memory and {output_mib} MiB of output."
    )));
    if is_lifted {
        parts.extend(prose(
            "To put the judge under load, some tests are larger than the original contest allowed. \
             Read the input quickly.",
        ));
    }
    if package.is_scored() {
        let subtasks =
            package.subtasks.iter().map(|subtask| format!("{} points: {}", subtask.points, form(&subtask.condition)));
        parts.extend([Part::Heading("Subtasks"), Part::List(subtasks.collect())]);
    }
    let Game { source, authors, .. } = package.contents.game;
    let authors = if authors.is_empty() { String::new() } else { format!(", by {}", authors.join(" and ")) };
    parts.push(Part::Heading("Credit"));
    parts.extend(prose(&format!("The problem is {source}{authors}. This statement retells it.")));
    parts
}

/// The statement for problemtools and BAPCtools, which add the sample themselves.
pub fn tex(package: &Draft<'_>) -> String {
    let parts = parts(package, |sentence| &sentence.tex).into_iter().map(|part| match part {
        Part::Heading(title) => format!("\\section*{{{title}}}"),
        Part::Paragraph(text) => text,
        Part::List(items) => format!("\\begin{{itemize}}\n\\item {}\n\\end{{itemize}}", items.join("\n\\item ")),
    });
    format!("\\problemname{{{}}}\n\n{}\n", package.contents.game.title, parts.collect::<Vec<_>>().join("\n\n"))
}

/// The statement with its sample, which also reads well as plain text.
pub fn markdown(package: &Draft<'_>) -> String {
    let parts = parts(package, |sentence| &sentence.plain).into_iter().map(|part| match part {
        Part::Heading(title) => format!("## {title}"),
        Part::Paragraph(text) => text,
        Part::List(items) => format!("- {}", items.join("\n- ")),
    });
    let (input, output) = package.contents.sample();
    let body = parts.collect::<Vec<_>>().join("\n\n");
    let title = package.contents.game.title;
    format!("# {title}\n\n{body}\n\n## Sample input\n\n```\n{input}```\n\n## Sample output\n\n```\n{output}```\n")
}

/// The statement as a web page.
pub fn html(package: &Draft<'_>) -> String {
    let mut page =
        format!("<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<title>{}</title>\n", package.contents.game.title);
    pulldown_cmark::html::push_html(&mut page, pulldown_cmark::Parser::new(&markdown(package)));
    page
}
