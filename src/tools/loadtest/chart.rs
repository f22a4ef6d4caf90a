//! A report as a chart. Its panels share one time axis: the times to a verdict, the rates, the queue, and each host's
//! work.

use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use super::assessment::Assessment;
use super::hosts::MOST_SHOWN;
use super::records::{Attempt, LoadRecords, Series};
use crate::host::{Outcome, shortened};
use crate::tools::chart::{self, BLUE, Drawn, FONT, GREY, ORANGE, Page, RED};
use crate::tools::statistics::grouped;

/// The kinds of submission. The most important is last, so that it is drawn on top.
const KINDS: [(&str, RGBColor); 3] = [("as expected", BLUE), ("lost", ORANGE), ("wrong verdict", RED)];
/// The most marks of each kind in a panel. More would only hide one another.
const MOST_MARKS: usize = 3000;
/// The heights of the heading, of the three panels, and of a host's lane.
const TOP: u32 = 110;
const PANELS: [u32; 3] = [280, 170, 190];
const LANE: u32 = 22;

type Panel<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

struct Chart<'a> {
    records: &'a LoadRecords,
    /// The end of the time axis.
    end: f64,
    /// When sending stopped: once, or in each trial of a search.
    stops: Vec<f64>,
}

pub fn svg(assessment: &Assessment<'_>) -> Outcome<String> {
    let records = assessment.records;
    let series = match assessment.capacity {
        Some(capacity) => capacity.trials.iter().map(|trial| trial.series(records)).collect(),
        None => vec![records.series()],
    };
    let stops = series.into_iter().filter_map(Series::sending_stopped).collect();
    let drawing = Chart { records, end: records.elapsed.as_secs_f64().max(0.01), stops };
    let lanes = records.hosts.len().min(MOST_SHOWN) as u32 * LANE;
    let [title, load] = assessment.heading();
    chart::svg(TOP + PANELS.iter().sum::<u32>() + lanes + 12, &[title, load, assessment.summary()], |page| {
        drawing.draw(page)
    })
}

/// At most [`MOST_MARKS`] of `marks`, evenly spread.
fn thinned<T>(marks: &[T], share: usize) -> impl Iterator<Item = &T> {
    marks.iter().step_by((marks.len() * share).div_ceil(MOST_MARKS).max(1))
}

/// The outline of a figure that has `values` in equal parts of `0..end`.
fn steps(values: &[f64], end: f64) -> Vec<(f64, f64)> {
    let at = |part: usize| end * part as f64 / values.len() as f64;
    values.iter().enumerate().flat_map(|(part, &value)| [(at(part), value), (at(part + 1), value)]).collect()
}

/// Writes `text` in the right margin, at the height of `value`, moved down by `shift`.
fn label(panel: &Panel<'_, '_>, text: String, value: f64, shift: i32, colour: RGBColor) -> Drawn {
    let text = Text::new(text, (6, shift - 6), FONT.into_font().color(&colour));
    panel.plotting_area().draw(&(EmptyElement::at((panel.x_range().end, value)) + text))
}

impl Chart<'_> {
    fn draw(&self, page: &Page<'_>) -> Drawn {
        for (&(name, colour), left) in KINDS.iter().zip([80, 200, 270]) {
            page.draw(&Circle::new((left, 96), 4, colour.filled()))?;
            page.draw(&Text::new(name, (left + 10, 90), FONT))?;
        }
        page.draw(&PathElement::new([(410, 88), (410, 104)], BLACK))?;
        page.draw(&Text::new("sending stopped", (418, 90), FONT))?;
        let (latencies, rest) = page.margin(TOP, 6, 6, 10).split_vertically(PANELS[0]);
        let (rates, rest) = rest.split_vertically(PANELS[1]);
        let (queue, lanes) = rest.split_vertically(PANELS[2]);
        self.draw_latencies(&latencies)?;
        self.draw_rates(&rates)?;
        self.draw_queue(&queue)?;
        self.draw_hosts(&lanes)
    }

    fn kind_of(&self, attempt: &Attempt) -> usize {
        usize::from(attempt.why_lost().is_some()) + 2 * usize::from(self.records.is_mismatch(attempt))
    }

    /// A panel with its grid, and a line wherever sending stopped. Only the last names the time axis.
    fn panel<'a, 'b>(&self, area: &'a Page<'b>, top: f64, title: &str, is_last: bool) -> Drawn<Panel<'a, 'b>> {
        let top = top.max(0.01) * 1.08;
        let mut builder = ChartBuilder::on(area);
        builder.margin_right(130).margin_top(8).x_label_area_size(if is_last { 46 } else { 26 }).y_label_area_size(64);
        let mut panel = builder.build_cartesian_2d(0.0..self.end, 0.0..top)?;
        let plain = |value: &f64| format!("{}", (value * 1e3).round() / 1e3);
        let mut mesh = panel.configure_mesh();
        mesh.max_light_lines(0).label_style(FONT).y_labels(5).bold_line_style(BLACK.mix(0.1)).y_label_formatter(&plain);
        mesh.x_desc(if is_last { "time since the start (s)" } else { "" }).y_desc(title).draw()?;
        panel.draw_series(self.stops.iter().map(|&stop| PathElement::new([(stop, 0.0), (stop, top)], BLACK)))?;
        Ok(panel)
    }

    fn draw_latencies(&self, area: &Page<'_>) -> Drawn {
        let records = self.records;
        let top = records.ended().filter_map(Attempt::waited).fold(0.0, f64::max);
        let mut panel = self.panel(area, top, "time to a verdict (s)", false)?;
        let mut last_label = i32::MAX;
        let lines = records.series().latency().map(|all| [("p50", Some(all.p50)), ("p95", all.p95), ("p99", all.p99)]);
        for (name, value) in lines.into_iter().flatten() {
            let Some(value) = value.filter(|value| value.is_finite()) else { continue };
            panel.draw_series([PathElement::new([(0.0, value), (self.end, value)], GREY.mix(0.6))])?;
            // Labels of lines that are close move up, out of each other's way.
            let height = panel.backend_coord(&(self.end, value)).1;
            last_label = height.min(last_label.saturating_sub(14));
            label(&panel, format!("{name} {value:.2} s"), value, last_label - height, GREY)?;
        }
        for (kind, (_, colour)) in KINDS.into_iter().enumerate() {
            let attempts = records.ended().filter(|attempt| self.kind_of(attempt) == kind);
            let points = Vec::from_iter(attempts.filter_map(|attempt| attempt.ended().zip(attempt.waited())));
            let radius = if kind == 0 { 3 } else { 4 };
            panel
                .draw_series(thinned(&points, 1).map(|&point| Circle::new(point, radius, colour.mix(0.8).filled())))?;
        }
        Ok(())
    }

    fn draw_rates(&self, area: &Page<'_>) -> Drawn {
        let attempts = &self.records.attempts;
        // With fewer than about eight submissions in a part, the lines would show only rounding.
        let parts = (attempts.len() / 8).clamp(1, 60);
        let a_minute = |time: fn(&Attempt) -> Option<f64>| {
            let mut rates = vec![0.0; parts];
            for time in attempts.iter().filter_map(time) {
                rates[((time / self.end * parts as f64) as usize).min(parts - 1)] += 60.0 * parts as f64 / self.end;
            }
            rates
        };
        let offered = a_minute(|attempt| Some(attempt.sent.as_secs_f64()));
        let served = a_minute(|attempt| attempt.judgement().and(attempt.ended()));
        let top = offered.iter().chain(&served).copied().fold(0.0, f64::max);
        let mut panel = self.panel(area, top, "a minute", false)?;
        for (name, rates, colour, shift) in [("offered rate", offered, GREY, 6), ("verdicts", served, BLUE, 24)] {
            panel.draw_series([PathElement::new(steps(&rates, self.end), colour.stroke_width(2))])?;
            label(&panel, name.to_owned(), top, shift, colour)?;
        }
        Ok(())
    }

    fn draw_queue(&self, area: &Page<'_>) -> Drawn {
        let queue = Vec::from_iter(self.records.queue_over_time().map(|(_, length)| length as f64));
        // With a lower top, the axis would count fractions of a submission.
        let mut panel = self.panel(area, queue.iter().copied().fold(4.0, f64::max), "waiting", true)?;
        let outline = Vec::from_iter([(0.0, 0.0)].into_iter().chain(steps(&queue, self.end)).chain([(self.end, 0.0)]));
        panel.draw_series([Polygon::new(outline, BLUE.mix(0.45))]).map(drop)
    }

    /// A bar for each submission, for as long as its host worked on it. Where that is not known, it is a tick at its
    /// end.
    fn draw_hosts(&self, area: &Page<'_>) -> Drawn {
        let hosts = Vec::from_iter(self.records.hosts.iter().take(MOST_SHOWN));
        let by_host =
            grouped(self.records.attempts.iter().filter_map(|own| Some(((own.host()?, self.kind_of(own)), own))));
        for (host, lane) in hosts.iter().zip(area.split_evenly((hosts.len().max(1), 1))) {
            let mut panel = ChartBuilder::on(&lane)
                .margin_right(130)
                .margin_left(64)
                .build_cartesian_2d(0.0..self.end, 0.0..1.0)?;
            label(&panel, shortened(host, 16), 0.5, 0, GREY)?;
            for (kind, (_, colour)) in KINDS.into_iter().enumerate() {
                let attempts = by_host.get(&(&host[..], kind)).map_or(&[][..], Vec::as_slice);
                panel.draw_series(thinned(attempts, hosts.len()).filter_map(|attempt| {
                    let end = attempt.ended()?;
                    // A gap of a pixel parts it from the next.
                    let pixel = self.end / 680.0;
                    let start = end - (attempt.judging_seconds().unwrap_or(0.0) - pixel).max(pixel);
                    Some(Rectangle::new([(start.max(0.0), 0.85), (end, 0.15)], colour.mix(0.8).filled()))
                }))?;
            }
        }
        Ok(())
    }
}
