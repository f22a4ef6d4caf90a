//! Tables for the terminal. Figures stand on the right of their columns, and words on the left.

use std::ops::Range;

use textwrap::core::display_width;

/// A table whose rows are printed as they come, so its widths are fixed beforehand.
pub struct Table {
    widths: Vec<usize>,
    figures: Range<usize>,
    heading: Option<String>,
}

impl Table {
    /// A longer name pushes its own row to the right, and no other.
    const WIDEST_NAME: usize = 48;

    /// For results: a column for `names`, one for verdicts, and then figures.
    pub fn of_results(titles: &[&str], names: impl Iterator<Item = String>) -> Self {
        let names = names.map(|name| display_width(&name)).filter(|&width| width <= Self::WIDEST_NAME);
        let mut widths = vec![names.fold(titles[0].len(), usize::max), "verdict".len()];
        widths.resize(titles.len(), "100.000 s".len());
        let mut table = Self { widths, figures: 2..titles.len(), heading: None };
        table.heading = Some(table.row(titles) + "\n");
        table
    }

    /// The first row comes with the heading above it.
    pub fn row(&mut self, cells: &[impl AsRef<str>]) -> String {
        let padded = cells.iter().map(AsRef::as_ref).zip(&self.widths).enumerate().map(|(column, (cell, width))| {
            let padding = " ".repeat(width.saturating_sub(display_width(cell)));
            if self.figures.contains(&column) { padding + cell } else { format!("{cell}{padding}") }
        });
        let line = Vec::from_iter(padded).join("  ");
        self.heading.take().unwrap_or_default() + line.trim_end()
    }
}

/// A whole table, with each column as wide as its widest cell. The columns in `figures` hold figures.
pub fn aligned(rows: &[impl AsRef<[String]>], figures: Range<usize>) -> Vec<String> {
    let rows = || rows.iter().map(AsRef::as_ref);
    let width = |column: usize| rows().map(|cells| display_width(&cells[column])).max().unwrap_or(0);
    let widths = (0..rows().next().map_or(0, <[String]>::len)).map(width).collect();
    let mut table = Table { widths, figures, heading: None };
    rows().map(|cells| table.row(cells)).collect()
}
