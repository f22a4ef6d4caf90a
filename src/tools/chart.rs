//! The page and the colours of every chart.

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::host::{Outcome, shortened};

pub const FONT: (&str, u32) = ("sans-serif", 15);
pub const GREY: RGBColor = RGBColor(90, 90, 90);
pub const BLUE: RGBColor = RGBColor(30, 100, 180);
pub const ORANGE: RGBColor = RGBColor(230, 150, 40);
pub const RED: RGBColor = RGBColor(200, 40, 40);

pub type Page<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

/// A page 900 wide, which `draw` fills below the `heading`: a title, and smaller lines 20 apart.
pub fn svg(height: u32, heading: &[String], draw: impl FnOnce(&Page<'_>) -> Drawn) -> Outcome<String> {
    let mut text = String::new();
    let drawn = (|| {
        let page = SVGBackend::with_string(&mut text, (900, height)).into_drawing_area();
        page.fill(&WHITE)?;
        page.draw(&Text::new(shortened(&heading[0], 100), (14, 12), (FONT.0, 19)))?;
        for (line, top) in heading[1..].iter().zip((38..).step_by(20)) {
            page.draw(&Text::new(shortened(line, 130), (14, top), FONT.into_font().color(&GREY)))?;
        }
        draw(&page).and_then(|()| page.present())
    })();
    drawn.map(|()| text).map_err(|error| unable!("cannot draw the chart: {error}"))
}
