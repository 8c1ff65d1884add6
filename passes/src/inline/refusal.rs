//! Why a call is not inlined.

use std::fmt::{self, Display};

use oatmill_ir::{Instruction, Program};
use oatmill_model::MethodRef;
use oatmill_timings::Counter;

use super::policy::Heat;
use crate::remark;
use crate::remarks::{counted, missed, the};

static CALLEES_TOO_LARGE: Counter = missed("callees_too_large");
static CALLEES_UNFIT: Counter = missed("callees_unfit");
static CALLEES_UNKNOWN: Counter = missed("callees_unknown");
static CALLS_UNFIT: Counter = missed("calls_unfit");

#[derive(Clone, Copy, Debug)]
pub(super) enum Refusal<'a> {
    InInitializer,
    InHandler,
    TooDeep(usize),
    Recursive,
    /// A later pass does better with the call than it would with the body.
    Known,
    Unbound,
    /// It is dispatched, and may not grow by as much as a guard.
    NotWorthGuard(Heat),
    Polymorphic,
    /// The program has no body for it of at most so many bytes.
    NoBody {
        callee: MethodRef<'a>,
        max_bytes: u32,
        heat: Heat,
    },
    HasLoop,
    HasUnboundReference,
    NeverReturns,
    /// The copy would test a fact, and the call has no checkpoint.
    NoState,
    /// The allowance is that of the heat, unless the function's budget has run lower.
    OverBudget {
        growth: i32,
        allowance: i32,
        heat: Option<Heat>,
    },
}

impl Refusal<'_> {
    pub(super) fn remark(self, call: &Instruction<'_>, program: &dyn Program) {
        let counter = match self {
            Self::InInitializer
            | Self::InHandler
            | Self::TooDeep(_)
            | Self::Recursive
            | Self::NoState => &CALLS_UNFIT,
            Self::Unbound | Self::NotWorthGuard(_) | Self::Polymorphic => &CALLEES_UNKNOWN,
            Self::NoBody { .. } | Self::OverBudget { .. } => &CALLEES_TOO_LARGE,
            Self::Known | Self::HasLoop | Self::HasUnboundReference | Self::NeverReturns => {
                &CALLEES_UNFIT
            }
        };
        remark!(*counter, call.position, "{} is not inlined: {}", the(call.op), self.why(program));
    }

    fn why(self, program: &dyn Program) -> impl Display {
        fmt::from_fn(move |f| match self {
            Self::InInitializer => write!(f, "a class initialiser runs only once"),
            Self::InHandler => write!(f, "it starts an exception handler"),
            Self::TooDeep(depth) => write!(f, "it lies in {depth} inlined methods already"),
            Self::Recursive => write!(f, "it is recursive"),
            Self::Known => write!(f, "a later pass knows the method"),
            Self::Unbound => write!(f, "it links at run time"),
            Self::NotWorthGuard(heat) => {
                write!(f, "it is virtual, and a call {} is not worth a guard", place(heat))
            }
            Self::Polymorphic => write!(f, "it is virtual, and has no one likely callee"),
            Self::NoBody { callee, max_bytes, heat } => match program.bytecode_size(callee) {
                Some(bytes) if bytes > max_bytes => write!(
                    f,
                    "its bytecode is {} over the limit of {max_bytes} for a call {}",
                    counted(bytes - max_bytes, "byte"),
                    place(heat)
                ),
                Some(_) => write!(f, "it needs its own frame, or is in no input and not java.base"),
                None => write!(f, "it has no bytecode"),
            },
            Self::HasLoop => write!(f, "it has a loop"),
            Self::HasUnboundReference => write!(f, "it has a reference that links at run time"),
            Self::NeverReturns => write!(f, "it never returns"),
            Self::NoState => write!(f, "too many variables are live there to deoptimise"),
            Self::OverBudget { growth, allowance, heat } => {
                let excess = counted(growth - allowance, "instruction");
                write!(f, "it is {excess} over budget; it would add {growth}, and ")?;
                match heat {
                    Some(heat) => write!(f, "a call {} may add {allowance}", place(heat)),
                    None => write!(f, "earlier calls have left the method {allowance}"),
                }
            }
        })
    }
}

fn place(heat: Heat) -> &'static str {
    match heat {
        Heat::Cold => "in cold code",
        Heat::Plain => "outside a loop",
        Heat::Warm => "in a loop with many calls",
        Heat::Loop => "in a loop",
        Heat::TightLoop => "in a tight loop",
        Heat::Profiled(_) => "that runs as often as this",
    }
}
