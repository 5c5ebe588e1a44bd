//! Why one signature was not given: a status, a code for programs, and a reason for people.

use std::io::ErrorKind;

use axum::http::StatusCode;
use hq_http::ApiError;
use hq_keys::KeyError;
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    Malformed,
    Unauthorized,
    UnknownKey,
    SlotUsed,
    SlotClosed,
    OutOfRange,
    Spent,
    Inactive,
    TooFar,
    Busy,
    Internal,
    Unavailable,
    TimedOut,
    NoQuorum,
    Unrecorded,
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub code: Code,
    pub reason: String,
}

impl Code {
    pub fn because(self, reason: impl ToString) -> Refusal {
        Refusal { code: self, reason: reason.to_string() }
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    const fn status(self) -> StatusCode {
        match self {
            Self::Malformed => StatusCode::BAD_REQUEST,
            Self::Unauthorized => StatusCode::UNAUTHORIZED,
            Self::UnknownKey => StatusCode::NOT_FOUND,
            Self::SlotUsed | Self::SlotClosed => StatusCode::CONFLICT,
            Self::OutOfRange | Self::Spent | Self::Inactive => StatusCode::GONE,
            Self::TooFar => StatusCode::UNPROCESSABLE_ENTITY,
            Self::Busy => StatusCode::TOO_MANY_REQUESTS,
            Self::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            Self::Unavailable | Self::TimedOut => StatusCode::SERVICE_UNAVAILABLE,
            Self::NoQuorum => StatusCode::GATEWAY_TIMEOUT,
            Self::Unrecorded => StatusCode::INSUFFICIENT_STORAGE,
        }
    }

    /// Whether the key itself, or its disk, is out of order.
    pub const fn is_fault(self) -> bool {
        matches!(self, Self::Unavailable | Self::Unrecorded | Self::Internal)
    }
}

impl Refusal {
    /// As an element of an array, which has no status of its own.
    pub fn to_json(&self) -> Value {
        json!({"reason": self.reason, "code": self.code.name(), "status": self.code.status().as_u16()})
    }
}

impl From<Refusal> for ApiError {
    fn from(Refusal { code, reason }: Refusal) -> Self {
        Self::new(code.status(), reason).with_code(code.name())
    }
}

impl From<KeyError> for Refusal {
    fn from(error: KeyError) -> Self {
        code_of(&error).because(error.to_string().replace("give --jump", r#"add "jump": true"#))
    }
}

impl From<hq_threshold::Error> for Refusal {
    fn from(error: hq_threshold::Error) -> Self {
        use hq_threshold::Error;
        match error {
            Error::Key(far @ KeyError::Refused(hq_keys::Refusal::TooFar { .. })) => far.into(),
            Error::Key(ref inner) => code_of(inner).because(error),
            Error::NoQuorum { .. } | Error::Aborted(_) | Error::Helper(_) => {
                Code::NoQuorum.because(error)
            }
            Error::Busy { .. } => Code::Busy.because(error),
            _ => Code::Unavailable.because(error),
        }
    }
}

fn code_of(error: &KeyError) -> Code {
    use hq_keys::Refusal::{OutOfRange, Reshared, SlotPassed, SlotUsed, Spent, TooFar};
    let is_full = |kind| {
        matches!(kind, ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge)
    };
    match error {
        KeyError::Refused(SlotUsed { .. }) => Code::SlotUsed,
        KeyError::Refused(SlotPassed { .. } | Reshared { .. }) => Code::SlotClosed,
        KeyError::Refused(TooFar { .. }) => Code::TooFar,
        KeyError::Refused(OutOfRange { .. }) => Code::OutOfRange,
        KeyError::Refused(Spent) => Code::Spent,
        KeyError::Refused(_) => Code::Inactive,
        KeyError::Unrecorded { .. } | KeyError::StateHome(_) => Code::Unrecorded,
        KeyError::Io { source, .. } if is_full(source.kind()) => Code::Unrecorded,
        KeyError::Faulty(_) | KeyError::FaultyTree | KeyError::OtherBottomRoot { .. } => {
            Code::Internal
        }
        _ => Code::Unavailable,
    }
}
