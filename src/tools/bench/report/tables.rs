//! A report as a table: for the terminal, or in Markdown.

use textwrap::core::display_width;

use super::{BenchForm, Measurements};
use crate::host::{printable, shortened, size};
use crate::judge::aligned;
use crate::tools::bench::estimate::Estimate;
use crate::tools::bench::row::{Row, fastest};
use crate::tools::bench::sample::latency;
use crate::tools::statistics::three_digits;

const LONGEST_NAME: usize = 40;
/// No name that the tool itself gives a row is longer, with the usual blocks and depth.
const USUAL_NAME: usize = 33;
const SHORTEST_NAME: usize = 8;
const LONGEST_BAR: usize = 20;
const SHORTEST_BAR: usize = 5;

/// The columns that are dropped to fit a narrow terminal, in that order.
const SPARED: [&str; 18] = [
    "system s", "user s", "of read", "median s", "runs", "moved", "CPU s/GB", "fsync", "p99.9", "p50", "p99", "memory",
    "IOPS", "spread ", "baseline", "threads", "of dir 1", "dir",
];

/// A title, and each row's cell.
type FigureColumn = (&'static str, Vec<String>);

/// The row's name, marked if it is not ranked.
pub(super) fn label(row: &Row, most: usize) -> String {
    let name = shortened(&printable(&row.name), most);
    if row.disqualified.is_some() { format!("{name} ({})", row.status().0.to_uppercase()) } else { name }
}

fn percent(Estimate { value, low, high }: Estimate) -> String {
    let margin = if low < high { format!("±{:.0}", 50.0 * (high - low)) } else { String::new() };
    format!("{:.0}{margin}%", 100.0 * value)
}

/// The bar for `share` of `width` columns.
fn bar(share: f64, width: usize) -> String {
    let eighths = (share.min(1.0) * width as f64 * 8.0).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// `text`, with every character escaped that Markdown could take for markup.
fn literal(text: &str) -> String {
    let escape = |character: char| "\\`*_[]<>|~&#!$@".contains(character).then_some('\\');
    text.chars().flat_map(|character| escape(character).into_iter().chain([character])).collect()
}

impl Measurements {
    /// The columns in which at least one row has a figure.
    fn columns(&self) -> Vec<FigureColumn> {
        let mut columns = Vec::new();
        let mut add = |title: &'static str, cell: &dyn Fn(&Row) -> Option<String>| {
            if self.rows.iter().any(|row| cell(row).is_some()) {
                columns
                    .push((title, self.rows.iter().map(|row| cell(row).unwrap_or_else(|| "-".to_owned())).collect()));
            }
        };
        let seconds = |seconds: Option<Estimate>| Some(format!("{:.3}", seconds?.value));
        add("dir", &|row| Some(row.dir_number()?.to_string()));
        add("threads", &|row| Some(row.threads().filter(|_| self.common_threads().is_none())?.to_string()));
        add("GB/s", &|row| Some(three_digits(row.speed().filter(|_| row.moves_bytes())?.value)));
        add("IOPS", &|row| Some(three_digits(row.iops()?.value)));
        add("spread ", &|row| {
            Some(format!("±{:.0}%{}", 100.0 * row.spread()?, if row.is_noisy() { '!' } else { ' ' }))
        });
        if let BenchForm::Solving { .. } = self.form {
            add("median s", &|row| seconds(row.seconds()));
            add("user s", &|row| seconds(row.median(|sample| Some(sample.cpu.user))));
            add("system s", &|row| seconds(row.median(|sample| Some(sample.cpu.system))));
            add("of read", &|row| self.share_of_read_limit(row).map(percent));
        } else {
            let cpu = |row: &Row| Some(row.median(|sample| Some(sample.cpu.total()))?.value * 1e9 / row.bytes as f64);
            add("CPU s/GB", &|row| Some(three_digits(cpu(row).filter(|_| row.moves_bytes())?)));
            add("p50", &|row| Some(latency(row.timings.requests.percentiles()?.p50)));
            add("p99", &|row| Some(latency(row.timings.requests.percentiles()?.p99)));
            add("p99.9", &|row| Some(latency(row.timings.requests.percentiles()?.p99_9?)));
            add("fsync", &|row| Some(latency(row.timings.fsyncs.percentiles()?.p50)));
            if self.timed_rows().any(|row| row.bytes != self.bytes) {
                add("moved", &|row| row.is_timed().then(|| size(row.bytes)));
            }
            if self.timed_rows().any(|row| row.samples.len() != self.rounds) {
                add("runs", &|row| row.is_timed().then(|| row.samples.len().to_string()));
            }
        }
        add("memory", &|row| row.peak_memory.filter(|_| row.is_timed()).map(size));
        add("of dir 1", &|row| {
            let ratio = self.beside_first_dir(row)?;
            Some(if ratio.faster.is(row) { ratio.ratio } else { Estimate::exact(1.0).over(ratio.ratio) }.times())
        });
        add("baseline", &|row| {
            let change = self.baseline.as_ref()?.change(self, row);
            change.ratio().map(|_| change.word().to_owned())
        });
        columns
    }

    /// The titles, and then each row's cells.
    fn cells(&self, columns: &[FigureColumn], name: impl Fn(&Row) -> String) -> Vec<Vec<String>> {
        let titles = [""].into_iter().chain(columns.iter().map(|(title, _)| *title)).map(str::to_owned).collect();
        let rows = self.rows.iter().enumerate().map(|(index, row)| {
            [name(row)].into_iter().chain(columns.iter().map(|(_, cells)| cells[index].clone())).collect()
        });
        [titles].into_iter().chain(rows).collect()
    }

    /// A narrow terminal first loses the bars, then the ends of long names, then columns, and then more of the names.
    fn table(&self, width: usize) -> Vec<String> {
        let mut columns = self.columns();
        let mut spared = SPARED.iter();
        let mut name = LONGEST_NAME;
        loop {
            let lines = aligned(&self.cells(&columns, |row| label(row, name)), 1..usize::MAX);
            let used = lines.iter().map(|line| display_width(line)).max().unwrap_or(0);
            if used <= width || name == SHORTEST_NAME {
                return self.with_bars(lines, used, width.saturating_sub(used + 2).min(LONGEST_BAR));
            }
            let is_short = |row: &Row| display_width(&shortened(&printable(&row.name), name)) <= USUAL_NAME;
            match self.rows.iter().all(is_short).then(|| spared.next()).flatten() {
                Some(spare) => columns.retain(|(title, _)| title != spare),
                None => name -= 1,
            }
        }
    }

    fn with_bars(&self, mut lines: Vec<String>, used: usize, room: usize) -> Vec<String> {
        let has_bar = |row: &Row| row.disqualified.is_none() && row.moves_bytes();
        let most = fastest(self.rows.iter().filter(|row| has_bar(row))).filter(|_| room >= SHORTEST_BAR);
        for (line, row) in lines[1..].iter_mut().zip(&self.rows).filter(|(_, row)| has_bar(row)) {
            if let Some((speed, (_, most))) = row.speed().zip(most) {
                *line += &(" ".repeat(used + 2 - display_width(line)) + &bar(speed.value / most.value, room));
            }
        }
        lines
    }

    /// No line is longer than `width`.
    pub fn terminal(&self, width: usize) -> String {
        let wrapped = |lines: Vec<String>| {
            let options = textwrap::Options::new(width)
                .subsequent_indent("  ")
                .word_splitter(textwrap::WordSplitter::NoHyphenation);
            Vec::from_iter(lines.iter().map(|line| textwrap::fill(line, &options))).join("\n")
        };
        let parts = [wrapped(self.heading()), self.table(width).join("\n")];
        Vec::from_iter(parts.into_iter().chain(self.findings().into_iter().map(wrapped))).join("\n\n")
    }

    pub fn markdown(&self) -> String {
        let columns = self.columns();
        let cells = self.cells(&columns, |row| literal(&label(row, usize::MAX)));
        let mut table = Vec::from_iter(cells.iter().map(|cells| cells.join(" | ")));
        table.insert(1, format!("---{}", " | ---:".repeat(columns.len())));
        let list =
            |lines: Vec<String>| Vec::from_iter(lines.iter().map(|line| format!("- {}", literal(line)))).join("\n");
        format!("{}\n\n| {} |\n\n{}", list(self.heading()), table.join(" |\n| "), list(self.findings().concat()))
    }
}
