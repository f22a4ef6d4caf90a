//! A report as a table: for the terminal, or in Markdown.

use super::report::{BenchReport, Row};
use crate::host::text::{printable, shortened};

const COLUMNS: [&str; 8] = ["", "threads", "GB/s", "median s", "min-max s", "user s", "system s", "of read"];
const BAR_WIDTH: f64 = 20.0;

/// The row's name, marked if its answers cannot be trusted.
pub(super) fn label(row: &Row, most: usize) -> String {
    let name = shortened(&printable(&row.name), most);
    if row.disqualified.is_some() { format!("{name} ({})", row.status().0.to_uppercase()) } else { name }
}

fn cells(report: &BenchReport, row: &Row, label: String) -> Vec<String> {
    let mut cells = vec![label, row.threads().map_or("-".to_owned(), |threads| threads.to_string())];
    cells.extend(report.figures(row).into_iter().flat_map(|figures| {
        [
            format!("{:.2}", figures.gb_per_second),
            format!("{:.3}", figures.median_seconds),
            format!("{:.3}-{:.3}", figures.min_seconds, figures.max_seconds),
            format!("{:.3}", figures.user_seconds),
            format!("{:.3}", figures.system_seconds),
            format!("{:.0}%", 100.0 * figures.share_of_read_limit),
        ]
    }));
    cells.resize(COLUMNS.len(), "-".to_owned());
    cells
}

fn bar(share: f64) -> String {
    let eighths = (share.min(1.0) * BAR_WIDTH * 8.0).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

pub fn terminal(report: &BenchReport) -> String {
    let mut table = vec![(COLUMNS.map(str::to_owned).to_vec(), String::new())];
    table.extend(report.rows.iter().map(|row| {
        (
            cells(report, row, label(row, 32)),
            report.figures(row).map(|figures| bar(figures.share_of_read_limit)).unwrap_or_default(),
        )
    }));
    let width = |column: usize| table.iter().map(|(cells, _)| cells[column].chars().count()).max().unwrap_or(0);
    let lines = table.iter().map(|(cells, bar)| {
        let figures: String =
            (1..COLUMNS.len()).map(|column| format!("  {:>1$}", cells[column], width(column))).collect();
        format!("{:<1$}{figures}  {bar}", cells[0], width(0)).trim_end().to_owned()
    });
    [report.heading().join("\n"), lines.collect::<Vec<_>>().join("\n"), report.findings().join("\n")].join("\n\n")
}

/// `text`, with every character escaped that Markdown could take for markup.
fn literal(text: &str) -> String {
    text.chars()
        .flat_map(|character| "\\`*_[]<>|~&#!$@".contains(character).then_some('\\').into_iter().chain([character]))
        .collect()
}

pub fn markdown(report: &BenchReport) -> String {
    let mut table = vec![COLUMNS.join(" | "), format!("---{}", " | ---:".repeat(COLUMNS.len() - 1))];
    table.extend(report.rows.iter().map(|row| cells(report, row, literal(&label(row, usize::MAX))).join(" | ")));
    let list =
        |lines: &[String]| lines.iter().map(|line| format!("- {}", literal(line))).collect::<Vec<_>>().join("\n");
    format!("{}\n\n| {} |\n\n{}", list(&report.heading()), table.join(" |\n| "), list(&report.findings()))
}
