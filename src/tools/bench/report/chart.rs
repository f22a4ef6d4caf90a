//! A report as a bar chart, with whiskers for the uncertainty.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::Measurements;
use super::tables::label;
use crate::engine::counted;
use crate::host::Outcome;
use crate::tools::bench::estimate::three_digits;
use crate::tools::bench::io::Method;
use crate::tools::bench::row::{Disqualified, Row, Subject};
use crate::tools::bench::solving::Stage;
use crate::tools::chart::{self, BLUE, Drawn, FONT, ORANGE, Page, RED};

const ROW_HEIGHT: u32 = 22;
const LEGEND_TOP: i32 = 72;
const HEADING_HEIGHT: u32 = 92;
const AXIS_HEIGHT: u32 = 46;
const LABEL_WIDTH: u32 = 300;
const LIGHT_BLUE: RGBColor = RGBColor(125, 175, 220);
const SILVER: RGBColor = RGBColor(170, 175, 180);

/// What the legend calls a row's kind, and its colour.
fn kind(row: &Row) -> (&'static str, RGBColor) {
    match row.subject {
        _ if matches!(row.disqualified, Some(Disqualified::Wrong(_))) => ("wrong answers", RED),
        Subject::Program => ("whole programs", ORANGE),
        Subject::Stage(Stage::Solve | Stage::SolveToFile, _) => ("solving", BLUE),
        Subject::Stage(Stage::Scan(_), _) => ("scanning", LIGHT_BLUE),
        Subject::Stage(..) => ("reading", SILVER),
        Subject::Transfer(transfer) => match transfer.method {
            Method::Write => ("buffered writing", RGBColor(150, 205, 150)),
            method if method.writes() => ("writing to the disk", RGBColor(50, 140, 70)),
            method if method.is_direct() => ("direct reading", BLUE),
            _ => ("buffered reading", LIGHT_BLUE),
        },
    }
}

fn anchored(side: HPos) -> TextStyle<'static> {
    TextStyle::from(FONT).pos(Pos::new(side, VPos::Center))
}

fn draw_whiskers(page: &Page<'_>, left: i32, right: i32, height: i32) -> Drawn {
    let end = |at: i32| [(at, height), (at, height - 4), (at, height + 4), (at, height)];
    page.draw(&PathElement::new([end(left), end(right)].concat(), BLACK))
}

impl Measurements {
    pub fn svg(&self) -> Outcome<String> {
        let height = HEADING_HEIGHT + ROW_HEIGHT * self.rows.len() as u32 + AXIS_HEIGHT + 10;
        chart::svg(height, &self.heading(), |page| self.draw_legend(page).and_then(|()| self.draw_bars(page)))
    }

    fn draw_legend(&self, page: &Page<'_>) -> Drawn {
        let mut kinds = Vec::new();
        let mut left = 14;
        for (name, colour) in self.rows.iter().filter(|row| row.is_timed()).map(kind) {
            if !kinds.contains(&name) {
                kinds.push(name);
                page.draw(&Rectangle::new([(left, LEGEND_TOP - 6), (left + 12, LEGEND_TOP + 6)], colour.filled()))?;
                page.draw(&Text::new(name, (left + 18, LEGEND_TOP), anchored(HPos::Left)))?;
                left += 36 + 6 * name.len() as i32;
            }
        }
        draw_whiskers(page, left, left + 24, LEGEND_TOP)?;
        page.draw(&Text::new("uncertainty", (left + 30, LEGEND_TOP), anchored(HPos::Left)))
    }

    fn draw_bars(&self, page: &Page<'_>) -> Drawn {
        let rows = self.rows.len();
        // A wrong program can be absurdly fast, and must not squeeze the others.
        let ranked = self.rows.iter().filter(|row| row.disqualified.is_none()).filter_map(Row::speed);
        let most = ranked.map(|speed| speed.high).fold(1e-6, f64::max);
        let mut chart = ChartBuilder::on(page)
            .margin_top(HEADING_HEIGHT)
            .margin_left(LABEL_WIDTH)
            .margin_right(20)
            .margin_bottom(10)
            .x_label_area_size(AXIS_HEIGHT)
            .build_cartesian_2d(0.0..most * 1.1, 0.0..rows as f64)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh().max_light_lines(0).bold_line_style(BLACK.mix(0.1));
        mesh.label_style(FONT).x_desc("GB/s (more is better)").draw()?;

        for (index, row) in self.rows.iter().enumerate() {
            let place = |speed: f64| chart.backend_coord(&(speed.min(most), (rows - index) as f64 - 0.5));
            let (start, height) = place(0.0);
            let threads = row.threads().map(|threads| format!(", {}", counted(threads, "thread")));
            let name = label(row, 30) + &threads.unwrap_or_default();
            page.draw(&Text::new(name, (start - 8, height), anchored(HPos::Right)))?;
            if let Some(speed) = row.speed() {
                let [low, end, high] = [speed.low, speed.value, speed.high].map(|speed| place(speed).0);
                page.draw(&Rectangle::new([(start, height - 8), (end, height + 8)], kind(row).1.filled()))?;
                draw_whiskers(page, low, high, height)?;
                page.draw(&Text::new(three_digits(speed.value), (high + 6, height), anchored(HPos::Left)))?;
            }
        }
        Ok(())
    }
}
