//! A report as a bar chart.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::report::{BenchReport, Row};
use super::stages::Stage;
use super::tables::label;
use crate::engine::error::counted;
use crate::host::failure::{Failure, Outcome};
use crate::host::text::shortened;

const WIDTH: u32 = 900;
const ROW_HEIGHT: u32 = 24;
const HEADING_HEIGHT: u32 = 58;
const LABEL_WIDTH: u32 = 300;
const FONT: &str = "sans-serif";

fn colour(row: &Row) -> RGBColor {
    match row.stage {
        _ if row.disqualified.is_some() => RGBColor(200, 60, 50),
        Some((Stage::Solve | Stage::SolveToFile, _)) => RGBColor(30, 100, 180),
        Some((Stage::Scan(_), _)) => RGBColor(125, 175, 220),
        Some(_) => RGBColor(170, 175, 180),
        None => RGBColor(230, 150, 40),
    }
}

pub fn svg(report: &BenchReport) -> Outcome<String> {
    let mut text = String::new();
    draw(report, &mut text).map_err(|error| Failure::unable(format!("cannot draw the chart: {error}")))?;
    Ok(text)
}

fn draw(report: &BenchReport, text: &mut String) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
    let rows = report.rows.len();
    let page =
        SVGBackend::with_string(text, (WIDTH, HEADING_HEIGHT + ROW_HEIGHT * rows as u32 + 56)).into_drawing_area();
    page.fill(&WHITE)?;
    let [title, machine] = report.heading().map(|line| shortened(&line, 100));
    page.draw(&Text::new(title, (14, 12), (FONT, 19)))?;
    page.draw(&Text::new(machine, (14, 36), (FONT, 15).into_font().color(&RGBColor(90, 90, 90))))?;

    let speeds: Vec<Option<f64>> =
        report.rows.iter().map(|row| report.figures(row).map(|figures| figures.gb_per_second)).collect();
    let fastest = speeds.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
    let mut chart = ChartBuilder::on(&page)
        .margin_top(HEADING_HEIGHT)
        .margin_left(LABEL_WIDTH)
        .margin_right(20)
        .margin_bottom(10)
        .x_label_area_size(46)
        .build_cartesian_2d(0.0..fastest * 1.12, 0.0..rows as f64)?;
    chart
        .configure_mesh()
        .disable_y_mesh()
        .max_light_lines(0)
        .label_style((FONT, 15))
        .x_desc("GB/s (more is better)")
        .draw()?;

    let anchored = |side: HPos| TextStyle::from((FONT, 15)).pos(Pos::new(side, VPos::Center));
    for (index, (row, speed)) in report.rows.iter().zip(speeds).enumerate() {
        let (middle, end) = ((rows - index) as f64 - 0.5, speed.unwrap_or(0.0));
        chart.draw_series([Rectangle::new([(0.0, middle - 0.36), (end, middle + 0.36)], colour(row).filled())])?;
        let threads =
            row.threads().map(|threads| format!(", {}", counted(threads as u64, "thread"))).unwrap_or_default();
        let ((left, height), (right, _)) = (chart.backend_coord(&(0.0, middle)), chart.backend_coord(&(end, middle)));
        page.draw(&Text::new(label(row, 34) + &threads, (left - 8, height), anchored(HPos::Right)))?;
        page.draw(&Text::new(speed.map_or("-".to_owned(), two_digits), (right + 6, height), anchored(HPos::Left)))?;
    }
    page.present()
}

/// Timings are too noisy for more.
fn two_digits(speed: f64) -> String {
    let decimals = (1.0 - speed.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{speed:.decimals$}")
}
