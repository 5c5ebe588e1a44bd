//! SVG plots of lines.

use std::ops::Range;
use std::path::Path;

use plotters::coord::Shift;
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::failure::Result;
use crate::page::whole;

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
pub const COLOURS: [RGBColor; 5] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(213, 94, 0),
];
pub const GREY: RGBColor = RGBColor(90, 90, 90);
pub const GRID: RGBColor = RGBColor(228, 228, 228);
pub const FONT: &str = "sans-serif";
const WIDTH: u32 = 1080;
const LEGEND_HEIGHT: u32 = 34;

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub struct Line {
    pub name: String,
    pub colour: RGBColor,
    /// Dashed lines are what ours are compared with.
    pub dashed: bool,
    pub points: Vec<(f64, f64)>,
    /// A point to ring.
    pub mark: Option<(f64, f64)>,
}

pub struct Panel {
    pub title: String,
    pub lines: Vec<Line>,
}

/// Panels side by side, on the same logarithmic axes. `axes` names x and y.
pub fn logarithmic(file: &Path, axes: [&str; 2], panels: &[Panel]) -> Result<()> {
    let points = || panels.iter().flat_map(|panel| &panel.lines).flat_map(|line| &line.points);
    let (x, y) = (span(points().map(|point| point.0)), span(points().map(|point| point.1)));
    let y = y.start / 1.2..y.end * 1.2;
    let levels = round_numbers(&y);
    let mut ticks: Vec<_> = (0..8)
        .map(|power| 8f64.powi(power))
        .filter(|tick| (x.start..=x.end).contains(tick))
        .collect();
    if ticks.len() < 3 {
        ticks = vec![x.start, x.end];
        ticks.dedup();
    }
    // With four in a row, the counts' labels would run into each other.
    let columns = if panels.len() > 3 { 2 } else { panels.len() };
    grid(file, panels, columns, 400, |area, panel| {
        let x = (x.start / 1.3..x.end * 1.5).log_scale().with_key_points(ticks.clone());
        lines(area, axes, panel, x, y.clone().log_scale().with_key_points(levels.clone()))
    })
}

/// Marks for a logarithmic axis: 1, 2 and 5 in each decade, or more where the range is narrow.
fn round_numbers(range: &Range<f64>) -> Vec<f64> {
    let digits: &[f64] = if range.end / range.start > 10.0 {
        &[1.0, 2.0, 5.0]
    } else {
        &[1.0, 1.2, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0]
    };
    let all = (-3..6).flat_map(|power| digits.iter().map(move |digit| digit * 10f64.powi(power)));
    all.filter(|level| range.contains(level)).collect()
}

pub fn grid(
    file: &Path,
    panels: &[Panel],
    columns: usize,
    row_height: u32,
    draw: impl Fn(&Area<'_>, &Panel) -> Result<()>,
) -> Result<()> {
    let rows = panels.len().div_ceil(columns);
    let root = canvas(file, rows as u32 * row_height + LEGEND_HEIGHT)?;
    let mut entries = Vec::new();
    for line in panels.iter().flat_map(|panel| &panel.lines) {
        let entry = (&*line.name, line.colour, line.dashed);
        if !entries.contains(&entry) {
            entries.push(entry);
        }
    }
    let area = legend(&root, entries.into_iter())?;
    area.split_evenly((rows, columns))
        .iter()
        .zip(panels)
        .try_for_each(|(area, panel)| draw(area, panel))?;
    Ok(root.present()?)
}

pub fn lines<X, Y>(area: &Area<'_>, axes: [&str; 2], panel: &Panel, x: X, y: Y) -> Result<()>
where
    X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
    Y: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
{
    let mut chart = ChartBuilder::on(area)
        .caption(&panel.title, (FONT, 18))
        .margin(10)
        .x_label_area_size(40)
        .y_label_area_size(66)
        .build_cartesian_2d(x, y)?;
    let mut mesh = chart.configure_mesh();
    mesh.bold_line_style(GRID).max_light_lines(0).x_labels(6).y_labels(8).label_style((FONT, 14));
    mesh.x_label_formatter(&tick)
        .y_label_formatter(&tick)
        .x_desc(axes[0])
        .y_desc(axes[1])
        .draw()?;
    for Line { colour, dashed, points, mark, .. } in &panel.lines {
        let stroke = colour.stroke_width(2);
        if *dashed {
            chart.draw_series(DashedLineSeries::new(points.clone(), 6, 4, stroke))?;
        } else {
            chart.draw_series(
                LineSeries::new(points.clone(), colour.filled().stroke_width(2)).point_size(2),
            )?;
        }
        chart.draw_series(mark.map(|point| Circle::new(point, 6, stroke)))?;
    }
    Ok(())
}

/// Draws each name, in its colour and dashed or not, along the bottom, and gives the area above.
pub fn legend<'a, 'n>(
    area: &Area<'a>,
    entries: impl Iterator<Item = (&'n str, RGBColor, bool)>,
) -> Result<Area<'a>> {
    let (above, strip) = area.split_vertically(area.dim_in_pixel().1 - LEGEND_HEIGHT);
    let mut x = 16;
    for (name, colour, dashed) in entries {
        for (from, to) in [(0, 7), (if dashed { 11 } else { 7 }, 18)] {
            strip
                .draw(&PathElement::new([(x + from, 14), (x + to, 14)], colour.stroke_width(3)))?;
        }
        strip.draw_text(name, &text(15, HPos::Left), (x + 24, 14))?;
        x += 38 + 7 * name.len() as i32;
    }
    Ok(above)
}

/// White, so that it reads on a dark page too.
pub fn canvas(file: &Path, height: u32) -> Result<Area<'_>> {
    let root = SVGBackend::new(file, (WIDTH, height)).into_drawing_area();
    root.fill(&WHITE)?;
    Ok(root)
}

pub fn text(size: u32, anchor: HPos) -> TextStyle<'static> {
    TextStyle::from((FONT, size)).pos(Pos::new(anchor, VPos::Center))
}

pub fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    values.fold(f64::MAX..f64::MIN, |span, value| span.start.min(value)..span.end.max(value))
}

pub fn tick(value: &f64) -> String {
    if *value >= 1000.0 { whole(value.round() as usize) } else { (*value as f32).to_string() }
}
