//! A report as a chart: each submission's time to a verdict, over the length of the queue.

use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use super::records::{Attempt, LoadRecords};
use crate::host::Outcome;
use crate::tools::chart::{self, BLUE, Drawn, FONT, GREY, ORANGE, Page, RED};

/// The kinds of dot. The most important is last, so that it is drawn on top.
const KINDS: [(&str, RGBColor); 3] = [("as expected", BLUE), ("lost", ORANGE), ("wrong verdict", RED)];
/// The most dots of each kind. More would only hide one another.
const MOST_DOTS: usize = 3000;

type Panel<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

pub fn svg(records: &LoadRecords) -> Outcome<String> {
    let [title, load] = records.heading();
    chart::svg(680, &[title, load, records.summary()], |page| draw(records, page))
}

fn draw(records: &LoadRecords, page: &Page<'_>) -> Drawn {
    for (&(name, colour), left) in KINDS.iter().zip([80, 200, 270]) {
        page.draw(&Circle::new((left, 96), 4, colour.filled()))?;
        page.draw(&Text::new(name, (left + 10, 90), FONT))?;
    }
    let (upper, lower) = page.margin(110, 6, 6, 10).split_vertically(330);
    draw_latencies(records, &upper)?;
    draw_queue(records, &lower)
}

fn panel<'a, 'b>(records: &LoadRecords, area: &'a Page<'b>, top: f64) -> Drawn<Panel<'a, 'b>> {
    let end = records.elapsed.as_secs_f64().max(0.01);
    let mut builder = ChartBuilder::on(area);
    builder.margin_right(110).margin_top(8).x_label_area_size(46).y_label_area_size(64);
    builder.build_cartesian_2d(0.0..end, 0.0..top.max(0.01) * 1.08)
}

fn draw_latencies(records: &LoadRecords, area: &Page<'_>) -> Drawn {
    let mut chart = panel(records, area, records.ended().filter_map(Attempt::waited).fold(0.0, f64::max))?;
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).label_style(FONT).y_labels(7).bold_line_style(BLACK.mix(0.1));
    mesh.x_desc("when the verdict came (s)").y_desc("time to a verdict (s)").draw()?;

    let end = chart.x_range().end;
    let mut last_label = i32::MAX;
    let lines = records.latency().map(|all| [("p50", all.p50), ("p95", all.p95), ("p99", all.p99)]);
    for (name, value) in lines.into_iter().flatten() {
        chart.draw_series([PathElement::new([(0.0, value), (end, value)], GREY.mix(0.6))])?;
        // Labels of lines that are close move up, out of each other's way.
        let height = chart.backend_coord(&(end, value)).1;
        last_label = height.min(last_label.saturating_sub(14));
        let label =
            Text::new(format!("{name} {value:.2} s"), (6, last_label - height - 6), FONT.into_font().color(&GREY));
        chart.plotting_area().draw(&(EmptyElement::at((end, value)) + label))?;
    }
    let kind_of =
        |attempt: &Attempt| usize::from(attempt.why_lost().is_some()) + 2 * usize::from(records.is_mismatch(attempt));
    for (kind, (_, colour)) in KINDS.into_iter().enumerate() {
        let attempts = records.ended().filter(|attempt| kind_of(attempt) == kind);
        let point = |attempt: &Attempt| Some((attempt.end.as_ref()?.0.as_secs_f64(), attempt.waited()?));
        let points = Vec::from_iter(attempts.filter_map(point));
        let shown = points.iter().step_by(points.len().div_ceil(MOST_DOTS).max(1));
        let radius = if kind == 0 { 3 } else { 4 };
        chart.draw_series(shown.map(|&point| Circle::new(point, radius, colour.mix(0.8).filled())))?;
    }
    Ok(())
}

fn draw_queue(records: &LoadRecords, area: &Page<'_>) -> Drawn {
    let queue = Vec::from_iter(records.queue_over_time().map(|(start, length)| (start, length as f64)));
    // With a lower top, the axis would count fractions of a submission.
    let mut chart = panel(records, area, queue.iter().map(|&(_, length)| length).fold(4.0, f64::max))?;
    let end = chart.x_range().end;
    let whole = |length: &f64| format!("{length:.0}");
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).label_style(FONT).y_labels(5).bold_line_style(BLACK.mix(0.1)).y_label_formatter(&whole);
    mesh.x_desc("time since the start (s)").y_desc("waiting for a verdict").draw()?;
    let ends = queue.iter().skip(1).map(|&(start, _)| start).chain([end]);
    let steps = queue.iter().zip(ends).flat_map(|(&(start, length), end)| [(start, length), (end, length)]);
    let outline = Vec::from_iter([(0.0, 0.0)].into_iter().chain(steps).chain([(end, 0.0)]));
    chart.draw_series([Polygon::new(outline, BLUE.mix(0.45))]).map(drop)
}
