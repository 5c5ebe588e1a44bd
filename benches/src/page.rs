//! Markdown tables, and their places in a page.

/// Cells are joined by ` | `, in `titles` and in each row.
pub fn table(titles: &str, rows: impl IntoIterator<Item = String>) -> String {
    let rows: String = rows.into_iter().map(|row| format!("| {row} |\n")).collect();
    format!("| {titles} |\n|{}\n{rows}", "---|".repeat(titles.split('|').count()))
}

/// Three significant digits, or a whole number with its thousands marked.
pub fn figure(value: f64) -> String {
    if value > 0.0 && value < 99.95 {
        let decimals = (2.0 - value.log10().floor()) as usize;
        return format!("{value:.decimals$}");
    }
    whole(value.round() as usize)
}

pub fn whole(value: usize) -> String {
    match value / 1000 {
        0 => value.to_string(),
        thousands => format!("{},{:03}", whole(thousands), value % 1000),
    }
}

/// Empty where nothing was measured.
pub fn cell(value: Option<f64>) -> String {
    value.map(figure).unwrap_or_default()
}

/// Prints the title and the head of a table, whose rows follow as they are measured.
pub fn start(title: &str) {
    print!("\n{title}\n\n{}", table("Figure | Measured", []));
}

/// `None`: the program to compare with was not given.
pub fn row(name: &str, measured: impl Into<Option<f64>>) {
    let measured = measured.into().map_or("not measured".into(), |value| format!("{value:.2}"));
    println!("| {name} | {measured} |");
}

/// The page with `tables` between `<!-- name -->` and `<!-- /name -->`, if it has those marks.
pub fn replace_section(page: &str, name: &str, tables: &str) -> Option<String> {
    let (start, end) = (format!("<!-- {name} -->"), format!("<!-- /{name} -->"));
    let (before, rest) = page.split_once(&start)?;
    let (_, after) = rest.split_once(&end)?;
    Some(format!("{before}{start}\n\n{tables}\n{end}{after}"))
}
