//! The comparison's own plots: lines on linear axes, and rows of dots.

use std::ops::Range;
use std::path::Path;

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use crate::failure::Result;
use crate::page::figure;
use crate::plot::{
    Area, COLOURS, FONT, GREY, GRID, Panel, canvas, grid, legend, lines, span, text, tick,
};

const LABELS_WIDTH: u32 = 170;

/// Each series has a name, and a value for each row that it measured.
pub struct Dots<'a> {
    pub title: &'a str,
    pub series: Vec<(&'a str, Vec<Option<f64>>)>,
}

/// Panels in rows of four, each on linear axes of its own.
pub fn linear(file: &Path, axes: [&str; 2], panels: &[Panel]) -> Result<()> {
    grid(file, panels, 4, 250, |area, panel| {
        let points = || panel.lines.iter().flat_map(|line| &line.points);
        let (x, y) = (span(points().map(|point| point.0)), span(points().map(|point| point.1)));
        lines(area, axes, panel, 0.0..x.end * 1.03, 0.0..y.end * 1.1)
    })
}

/// Panels side by side, with a row for each label and a logarithmic axis.
pub fn dots(file: &Path, labels: &[String], panels: &[Dots<'_>]) -> Result<()> {
    let root = canvas(file, 24 * labels.len() as u32 + 110)?;
    let (margin, rest) = root.split_horizontally(LABELS_WIDTH);
    let mut heights = Vec::new();
    for (area, panel) in rest.split_evenly((1, panels.len())).iter().zip(panels) {
        heights = rows_of_dots(area, panel, labels.len())?;
    }
    for (label, y) in labels.iter().zip(heights) {
        margin.draw_text(label, &text(15, HPos::Right), (LABELS_WIDTH as i32, y))?;
    }
    Ok(root.present()?)
}

/// Writes each row's least and greatest value beside its dots, and gives each row's y in pixels.
fn rows_of_dots(area: &Area<'_>, panel: &Dots<'_>, rows: usize) -> Result<Vec<i32>> {
    let names = panel.series.iter().map(|series| series.0).zip(COLOURS);
    let area = legend(area, names.map(|(name, colour)| (name, colour, false)))?;
    let x = span(panel.series.iter().flat_map(|series| series.1.iter().flatten().copied()));
    let room = (x.end / x.start).powf(90.0 / f64::from(area.dim_in_pixel().0));
    let x = x.start / room..x.end * room;
    let mut chart = ChartBuilder::on(&area)
        .caption(panel.title, (FONT, 18))
        .margin(10)
        .x_label_area_size(24)
        .build_cartesian_2d(x.clone().log_scale(), 0.4..rows as f64 + 0.6)?;
    let mut mesh = chart.configure_mesh();
    mesh.disable_y_mesh().bold_line_style(GRID).max_light_lines(0).x_labels(7);
    mesh.x_label_formatter(&tick).label_style((FONT, 14)).draw()?;
    let draw = |row| {
        let y = (rows - row) as f64;
        let values = || panel.series.iter().map(|series| series.1[row]);
        let Range { start: least, end: most } = span(values().flatten());
        chart.draw_series(LineSeries::new([(least, y), (most, y)], GREY))?;
        let dot = |(value, colour): (Option<f64>, RGBColor)| {
            Some(Circle::new((value?, y), 4, colour.filled()))
        };
        chart.draw_series(values().zip(COLOURS).rev().filter_map(dot))?;
        let label = |value, offset, anchor| {
            EmptyElement::at((value, y)) + Text::new(figure(value), (offset, 0), text(13, anchor))
        };
        chart.draw_series([label(least, -8, HPos::Right)])?;
        chart.draw_series((most > least).then(|| label(most, 8, HPos::Left)))?;
        Ok(chart.backend_coord(&(x.start, y)).1)
    };
    (0..rows).map(draw).collect()
}
