//! Tables for the terminal.

use textwrap::core::display_width;

/// Pads the cells of `rows` into columns. Figures stand on the right of theirs, and words on the left.
pub fn aligned(rows: &[impl AsRef<[String]>], holds_figures: impl Fn(usize) -> bool) -> Vec<String> {
    let rows = || rows.iter().map(AsRef::as_ref);
    let width = |column: usize| rows().map(|cells| display_width(&cells[column])).max().unwrap_or(0);
    let widths = Vec::from_iter((0..rows().next().map_or(0, <[String]>::len)).map(width));
    let padded = |(column, cell): (usize, &String)| {
        let padding = " ".repeat(widths[column] - display_width(cell));
        if holds_figures(column) { padding + cell } else { cell.clone() + &padding }
    };
    rows().map(|cells| Vec::from_iter(cells.iter().enumerate().map(padded)).join("  ").trim_end().to_owned()).collect()
}
