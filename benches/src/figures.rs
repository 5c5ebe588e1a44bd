//! Measurements that are saved as JSON. Their plots and tables are made from that file alone.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::failure::Result;
use crate::page;

/// What one part measured.
pub trait Figures: Serialize + DeserializeOwned {
    /// Names its files, and its section of a page.
    const NAME: &str;

    fn plot(&self, folder: &Path) -> Result<()>;
    fn tables(&self) -> Result<String>;

    fn file(folder: &Path, extension: &str) -> PathBuf {
        folder.join(Self::NAME).with_extension(extension)
    }

    fn save(&self, folder: &Path) -> Result<()> {
        write(&Self::file(folder, "json"), &(serde_json::to_string_pretty(self)? + "\n"))
    }

    fn load(folder: &Path) -> Result<Self> {
        let file = Self::file(folder, "json");
        let read = || -> Result<Self> { Ok(serde_json::from_slice(&fs::read(&file)?)?) };
        Ok(read().map_err(|error| format!("cannot read {}: {error}", file.display()))?)
    }

    /// Prints the tables and draws the plots. The tables also go into the folder, or into the page
    /// `FOLDER.md` if that has a section for them, as the manual's pages do.
    fn show(folder: &Path) -> Result<()> {
        let figures = Self::load(folder)?;
        let tables = figures.tables()?;
        figures.plot(folder)?;
        let page = folder.with_extension("md");
        let rewritten = fs::read_to_string(&page)
            .ok()
            .and_then(|text| page::replace_section(&text, Self::NAME, &tables));
        let (file, text) = match &rewritten {
            Some(text) => (page, text),
            None => (Self::file(folder, "md"), &tables),
        };
        write(&file, text)?;
        println!("\n{tables}");
        eprintln!("The tables are in {}, and the plots in {}", file.display(), folder.display());
        Ok(())
    }
}

fn write(file: &Path, text: &str) -> Result<()> {
    Ok(fs::write(file, text)
        .map_err(|error| format!("cannot write {}: {error}", file.display()))?)
}
