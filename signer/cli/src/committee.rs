//! `hq-signer committee`.

use std::path::{Path, PathBuf};

use hq_committee::{Committee, Member};
use hq_console::{Failure, FileKind, OrFail, Output};
use serde_json::json;

const PUBLIC: &str = "public.json";

#[derive(clap::Args)]
pub struct Join {
    /// The committee.json to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace it even if it is not a committee
    #[arg(long)]
    force: bool,
    /// Each member's public.json or key folder, in the committee's order
    #[arg(value_name = "PUBLIC_JSON", required = true)]
    members: Vec<PathBuf>,
    /// Name each member that has no name after its file, or after the folder of its public.json
    #[arg(long)]
    named: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

impl Join {
    pub fn run(self) -> Result<(), Failure> {
        let out = Output::new(&self.out, FileKind::committee(), self.force)?;
        let (mut first_suite, mut members) = (None, Vec::new());
        for path in &self.members {
            let path = if path.is_dir() { path.join(PUBLIC) } else { path.clone() };
            // A party's folder has its key one level down.
            let nested = path.with_file_name("key").join(PUBLIC);
            let file = if path.ends_with(PUBLIC) && !path.exists() && nested.exists() {
                &nested
            } else {
                &path
            };
            let name = file.display();
            let read = Member::from_json(&hq_console::read(file)?);
            let (suite, mut member, warnings) = read.or_cannot_run(&name)?;
            warnings.iter().for_each(|warning| hq_console::warn(format_args!("{name}: {warning}")));
            let first = *first_suite.get_or_insert(suite);
            if suite != first {
                let reason = format!("its suite is {suite}, and the first member's is {first}");
                return Err(reason).or_cannot_run(name);
            }
            if self.named {
                member.name = member.name.or_else(|| owner(&path));
            }
            members.push(member);
        }
        let committee = Committee::new(first_suite.unwrap_or_default(), members);
        let committee = committee.map_err(Failure::cannot_run)?;
        out.write(committee.to_json().as_bytes())?;
        let id = committee.id().to_string();
        if hq_console::is_standard_stream(&self.out) {
            hq_console::note(id);
            Ok(())
        } else if self.json {
            hq_console::print_json(&json!({"committee_id": id, "members": self.members.len()}))
        } else {
            hq_console::print(id)
        }
    }
}

/// "ana" of `keys/ana.json` and of `ana/public.json`.
fn owner(path: &Path) -> Option<String> {
    let name = if path.ends_with(PUBLIC) { path.parent()?.file_name() } else { path.file_stem() };
    Some(name?.to_string_lossy().into_owned())
}
