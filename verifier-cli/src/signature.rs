//! `hq-verify signature`.

use std::error::Error;

use hq_circuits::{
    Checkpoint, Kind, Message, PublicKey, Signed, Suite, decode_hex, verify_signature,
    verify_with_checkpoint,
};
use hq_console::{CheckpointArgs, Failure, MessageArgs, OrFail};

#[derive(clap::Args)]
#[command(mut_group("subject", |group| group.required(true)))]
pub struct Args {
    /// The key's suite: poseidon2, lean or goldilocks
    #[arg(long)]
    suite: Suite,
    /// What the key is the root of: xmss or bpqs
    #[arg(long, default_value_t)]
    kind: Kind,
    /// The signer's key
    #[arg(long, value_name = "HEX")]
    public_key: String,
    /// The slot signed at
    #[arg(long)]
    slot: u64,
    #[command(flatten)]
    message: MessageArgs,
    /// The signature (`-`: its hex on standard input, for one too long for a command line)
    #[arg(long, value_name = "HEX")]
    signature: String,
    #[command(flatten)]
    checkpoint: CheckpointArgs,
    /// Print the verdict as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Verdict {
    accepted: bool,
    reason: Option<String>,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let key = decode_hex(&args.public_key).or_cannot_run("--public-key")?;
    let message = args.message.required()?;
    let signature = match args.signature.as_str() {
        "-" => hq_console::read_text("-".as_ref())?,
        hex => hex.to_owned(),
    };
    let known = args.checkpoint.load(args.kind)?;
    let outcome = judge(args, &key, &message, &signature, known.as_ref());
    if let Ok(Some(learned)) = &outcome {
        args.checkpoint.save(learned)?;
    }
    if args.json {
        let reason = outcome.as_ref().err().map(ToString::to_string);
        hq_console::print_json(&Verdict { accepted: outcome.is_ok(), reason })?;
    } else if outcome.is_ok() {
        hq_console::show("accepted")?;
    }
    outcome.map(drop).map_err(Failure::refused)
}

/// The key and the slot come with the signature, so bytes that do not decode are a verdict too.
fn judge(
    args: &Args,
    key: &[u8],
    message: &Message,
    signature: &str,
    known: Option<&Checkpoint>,
) -> Result<Option<Checkpoint>, Box<dyn Error>> {
    let key = &PublicKey::from_bytes(args.suite, key)?;
    let slot = u32::try_from(args.slot).map_err(|_| "no key signs at a slot of 2^32 or more")?;
    let signature = &decode_hex(signature).map_err(|error| format!("the signature is {error}"))?;
    let signed = Signed { kind: args.kind, key, slot, message, signature };
    Ok(match args.kind {
        Kind::Bpqs => Some(verify_with_checkpoint(args.suite, &signed, known)?),
        _ => verify_signature(args.suite, &signed).map(|()| None)?,
    })
}
