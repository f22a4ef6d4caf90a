//! A report as a bar chart, with whiskers for the uncertainty. Rows in GB/s and rows in IOPS each have an axis.

use indexmap::IndexMap;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::Measurements;
use super::tables::label;
use crate::engine::counted;
use crate::host::Outcome;
use crate::tools::bench::io::{Method, sustained};
use crate::tools::bench::row::{Disqualified, Row, Subject};
use crate::tools::bench::solving::Stage;
use crate::tools::chart::{self, BLUE, Drawn, FONT, GREY, ORANGE, Page, RED};
use crate::tools::statistics::{grouped, three_digits};

const ROW_HEIGHT: u32 = 22;
const LINE_HEIGHT: u32 = 20;
const AXIS_HEIGHT: u32 = 56;
const SUSTAINED_HEIGHT: u32 = 260;
const LABEL_WIDTH: u32 = 400;
/// The figures stand in a column of their own, where none can be taken for that of a whisker.
const FIGURE_WIDTH: i32 = 70;
const GREEN: RGBColor = RGBColor(50, 140, 70);
const LIGHT_BLUE: RGBColor = RGBColor(125, 175, 220);
const SILVER: RGBColor = RGBColor(170, 175, 180);

/// What the legend calls a row's kind, and its colour.
fn kind(row: &Row) -> (&'static str, RGBColor) {
    match row.subject {
        _ if matches!(row.disqualified, Some(Disqualified::Wrong(_))) => ("wrong answers", RED),
        Subject::Program(_) => ("whole programs", ORANGE),
        Subject::Stage(Stage::Solve | Stage::SolveToFile, _) | Subject::Task(..) => ("solving", BLUE),
        Subject::Stage(Stage::Scan(_), _) => ("scanning", LIGHT_BLUE),
        Subject::Stage(..) => ("reading", SILVER),
        Subject::Transfer(transfer) => match transfer.method {
            Method::Write => ("buffered writing", RGBColor(150, 205, 150)),
            Method::Files => ("small files", GREY),
            method if !method.reads_the_file() => ("writing to the disk", GREEN),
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

/// The speed of each slice of a sustained write, over the bytes that were written.
fn draw_sustained(page: &Page<'_>, row: &Row) -> Drawn {
    let speeds = sustained::speeds(&row.timings.slices);
    let slice = row.timings.slices[0].bytes as f64 / 1e9;
    let mut chart = ChartBuilder::on(page)
        .margin(14)
        .x_label_area_size(AXIS_HEIGHT - 10)
        .y_label_area_size(60)
        .build_cartesian_2d(0.0..slice * speeds.len() as f64, 0.0..1.1 * speeds.iter().copied().fold(1e-6, f64::max))?;
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.1)).y_labels(5).label_style(FONT);
    mesh.x_desc(format!("GB written by {}", row.full_title())).y_desc("GB/s").draw()?;
    let steps = speeds
        .iter()
        .zip(0..)
        .flat_map(|(&speed, place)| [place, place + 1].map(|end| (slice * f64::from(end), speed)));
    chart.plotting_area().draw(&PathElement::new(Vec::from_iter(steps), GREEN.stroke_width(2)))
}

impl Measurements {
    pub fn svg(&self) -> Outcome<String> {
        let heading = self.heading();
        let legend_top = LINE_HEIGHT * heading.len() as u32 + 32;
        let panels = grouped(self.rows.iter().map(|row| (row.unit(), row)));
        let panel_height = |rows: &Vec<&Row>| ROW_HEIGHT * rows.len() as u32 + AXIS_HEIGHT;
        let sustained = || self.rows.iter().filter(|row| !row.timings.slices.is_empty());
        let below = panels.values().map(panel_height).sum::<u32>() + SUSTAINED_HEIGHT * sustained().count() as u32;
        chart::svg(legend_top + LINE_HEIGHT + below, &heading, |page| {
            self.draw_legend(page, legend_top as i32)?;
            let mut top = legend_top + LINE_HEIGHT;
            let mut next_part = |height: u32| {
                top += height;
                page.clone().shrink((0, top - height), (page.dim_in_pixel().0, height))
            };
            for (unit, rows) in &panels {
                self.draw_bars(page, &next_part(panel_height(rows)), unit, rows)?;
            }
            sustained().try_for_each(|row| draw_sustained(&next_part(SUSTAINED_HEIGHT), row))
        })
    }

    fn draw_legend(&self, page: &Page<'_>, top: i32) -> Drawn {
        let mut left = 14;
        for (name, colour) in IndexMap::<_, _>::from_iter(self.timed_rows().map(kind)) {
            page.draw(&Rectangle::new([(left, top - 6), (left + 12, top + 6)], colour.filled()))?;
            page.draw(&Text::new(name, (left + 18, top), anchored(HPos::Left)))?;
            left += 30 + 6 * name.len() as i32;
        }
        draw_whiskers(page, left, left + 24, top)?;
        page.draw(&Text::new("uncertainty", (left + 30, top), anchored(HPos::Left)))
    }

    fn draw_bars(&self, page: &Page<'_>, part: &Page<'_>, unit: &str, rows: &[&Row]) -> Drawn {
        // A wrong program can be absurdly fast, and must not squeeze the others.
        let ranked = rows.iter().filter(|row| row.disqualified.is_none()).filter_map(|row| row.headline());
        let most = ranked.map(|speed| speed.high).fold(1e-6, f64::max);
        let mut chart = ChartBuilder::on(part)
            .margin_left(LABEL_WIDTH)
            .margin_right(30)
            .margin_bottom(10)
            .x_label_area_size(AXIS_HEIGHT - 10)
            .build_cartesian_2d(0.0..most * 1.02, 0.0..rows.len() as f64)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh().max_light_lines(0).bold_line_style(BLACK.mix(0.1)).x_labels(6);
        let plain = |value: &f64| format!("{}", *value as f32);
        mesh.label_style(FONT).x_label_formatter(&plain).x_desc(format!("{unit} (more is better)")).draw()?;

        for (index, row) in rows.iter().enumerate() {
            let place = |speed: f64| chart.backend_coord(&(speed.min(most), (rows.len() - index) as f64 - 0.5));
            let (start, height) = place(0.0);
            let threads = row.threads().filter(|_| self.common_threads().is_none());
            let mut name = vec![label(row, 33)];
            name.extend(threads.map(|threads| counted(threads, "thread")));
            name.extend(row.dir_number().map(|number| format!("dir {number}")));
            page.draw(&Text::new(name.join(", "), (start - FIGURE_WIDTH, height), anchored(HPos::Right)))?;
            if let Some(speed) = row.headline() {
                let [low, end, high] = [speed.low, speed.value, speed.high].map(|speed| place(speed).0);
                page.draw(&Text::new(three_digits(speed.value), (start - 8, height), anchored(HPos::Right)))?;
                page.draw(&Rectangle::new([(start, height - 8), (end, height + 8)], kind(row).1.filled()))?;
                draw_whiskers(page, low, high, height)?;
            }
        }
        Ok(())
    }
}
