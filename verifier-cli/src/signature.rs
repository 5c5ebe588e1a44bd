//! `hq-verify signature`.

use std::path::{Path, PathBuf};

use clap::ArgGroup;
use hq_circuits::{Kind, Member, SignatureLine, Suite, decode_hex};
use hq_console::{CheckpointArgs, Failure, MessageArgs, OrFail, quoted, show};
use hq_judge::{AcceptedSignature, SignatureRequest, SignatureVerdict, Signer, input};

use crate::judged::{subject, with_flags};

#[derive(clap::Args)]
#[command(mut_group("subject", |group| group.required(true)))]
#[command(group(ArgGroup::new("input").required(true)))]
#[command(group(ArgGroup::new("trust").required(true)))]
pub struct Args {
    /// A file with the line that `hq-signer sign` printed (`-`: standard input)
    #[arg(value_name = "LINE", group = "input")]
    line: Option<PathBuf>,
    /// The signature alone, in place of a line (`-`: its hex on standard input)
    #[arg(long, value_name = "HEX", group = "input", requires = "slot")]
    signature: Option<String>,
    /// Trust the key in this public.json
    #[arg(long, value_name = "PUBLIC_JSON", group = "trust")]
    signer: Option<PathBuf>,
    /// Trust any member of this committee.json
    #[arg(long, value_name = "FILE", group = "trust", conflicts_with = "signature")]
    committee: Option<PathBuf>,
    /// Trust this key
    #[arg(long, value_name = "HEX", group = "trust", requires = "suite")]
    public_key: Option<String>,
    /// The suite of --public-key: poseidon2, lean, goldilocks or keccak
    #[arg(long, conflicts_with_all = ["signer", "committee"])]
    suite: Option<Suite>,
    /// What --public-key is the root of: xmss or bpqs
    #[arg(long, default_value_t, conflicts_with_all = ["signer", "committee"])]
    kind: Kind,
    /// The slot that it must be signed at [default: the line's]
    #[arg(long)]
    slot: Option<u64>,
    #[command(flatten)]
    message: MessageArgs,
    #[command(flatten)]
    checkpoint: CheckpointArgs,
    /// Print the verdict as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let outcome = judge(args);
    match &outcome {
        Ok(accepted) if args.json => hq_console::print_json(&accepted.verdict())?,
        Ok(accepted) => {
            show("accepted")?;
            if args.line.is_some() {
                show(describe(accepted))?;
            }
        }
        Err(Failure::Refused(reason)) if args.json => {
            hq_console::print_json(&SignatureVerdict::refusal(reason))?;
        }
        Err(_) => {}
    }
    outcome.map(drop)
}

fn judge(args: &Args) -> Result<AcceptedSignature, Failure> {
    let subject = subject(&args.message)?;
    let committee = args.committee.as_deref().map(hq_console::load_committee).transpose()?;
    let signer = args.signer()?;
    let line = args.line.as_deref().map(read_line).transpose()?;
    let signature = args.signature.as_deref().map(read_signature).transpose()?;
    let request = SignatureRequest {
        signer: signer.as_ref(),
        committee: committee.as_ref(),
        line: line.as_ref(),
        signature: signature.as_deref(),
        slot: args.slot,
        subject,
        checkpoint: None,
    };
    let known = args.checkpoint.load(request.claimed_signer().map_err(with_flags)?.kind)?;
    let request = SignatureRequest { checkpoint: known.as_ref(), ..request };
    let accepted = request.judge().map_err(with_flags)?;
    accepted.checkpoint.iter().try_for_each(|learned| args.checkpoint.save(learned))?;
    Ok(accepted)
}

impl Args {
    fn signer(&self) -> Result<Option<Signer>, Failure> {
        if let Some(path) = &self.signer {
            let name = path.display();
            let (signer, warnings) = input::signer(&hq_console::read(path)?)
                .map_err(|failure| with_flags(failure.about(&name)))?;
            warnings.iter().for_each(|warning| hq_console::warn(format_args!("{name}: {warning}")));
            return Ok(Some(signer));
        }
        let (Some(key), Some(suite)) = (&self.public_key, self.suite) else { return Ok(None) };
        let key = decode_hex(key).or_cannot_run("--public-key")?;
        input::public_key(suite, self.kind, &key).map(Some).map_err(with_flags)
    }
}

fn read_line(path: &Path) -> Result<SignatureLine, Failure> {
    input::signature_line(path.display(), &hq_console::read(path)?).map_err(with_flags)
}

fn read_signature(argument: &str) -> Result<Vec<u8>, Failure> {
    let hex = match argument {
        "-" => hq_console::read_text("-".as_ref())?,
        hex => hex.to_owned(),
    };
    decode_hex(&hex).map_err(|error| {
        let is_line = hex.trim_start().starts_with('{');
        let advice =
            if is_line { "; give a line as a file or `-`, with no --signature" } else { "" };
        Failure::refused(format_args!("the signature is {error}{advice}"))
    })
}

fn describe(accepted: &AcceptedSignature) -> String {
    let Member { public_key, name, .. } = &accepted.signer;
    let who = accepted.member.map_or_else(|| public_key.to_string(), |at| format!("member {at}"));
    let name = name.as_ref().map(|name| format!(" ({})", quoted(name))).unwrap_or_default();
    format!("signed at slot {} by {who}{name}", accepted.slot)
}
