//! A method's way to the back ends, as one table, and the reasons for its order as another.

use oatmill_ir::Form::{self, Registers, Ssa};
use oatmill_ir::{Function, Program};
use oatmill_timings::Stage;

use self::Need::{ForHot, Mandatory, Optional};

/// A function from IR to IR.
pub type Transform = for<'a> fn(&mut Function<'a>, &'a dyn Program);

/// One step of the [`PIPELINE`].
#[derive(Debug)]
pub struct Row {
    /// Its row in the timing report.
    pub stage: Stage,
    /// The first step has none, since it makes the function.
    pub run: Option<Transform>,
    /// Whether it can be left out.
    pub need: Need,
    /// The form of IR that it takes, unless it takes either.
    pub form: Option<Form>,
}

/// Whether a pass can be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// It cannot.
    Mandatory,
    /// It can be disabled.
    Optional,
    /// It can be disabled too. It makes code grow, and so runs only on a function that a profile calls hot.
    ForHot,
}

const fn row(name: &'static str, run: Transform, need: Need, form: Option<Form>) -> Row {
    Row { stage: Stage::new(name), run: Some(run), need, form }
}

/// The optimising tier skips the passes that need registers once it has SSA. The baseline tier
/// never has SSA, and skips those that make or need it.
#[rustfmt::skip]
pub static PIPELINE: [Row; 24] = {
    use crate::*;
    [
        Row { stage: Stage::new("BuildMIRGraph"), run: None, need: Mandatory, form: None },
        row("Resolve",                        resolve::run,                   Mandatory, None),
        row("MIROpt:SSATransform",            ssa_transform::run,             Mandatory, Some(Registers)),
        row("MIROpt:Devirtualize",            devirtualize::run,              Optional,  Some(Ssa)),
        row("MIROpt:Inline",                  inline::run,                    Optional,  Some(Ssa)),
        row("MIROpt:Intrinsics",              intrinsics::run,                Optional,  None),
        row("MIROpt:LocalOpt",                local_opt::run,                 Optional,  Some(Registers)),
        row("MIROpt:ConstantProp",            constant_prop::run,             Optional,  Some(Ssa)),
        row("MIROpt:ScalarReplacement",       scalar_replacement::run,        Optional,  Some(Ssa)),
        row("MIROpt:InlineBoxes",             inline::run_on_boxes,           ForHot,    Some(Ssa)),
        row("MIROpt:JumpThreading",           jump_threading::run,            Optional,  Some(Ssa)),
        row("MIROpt:NullCheckElimination",    null_check_elimination::run,    Optional,  Some(Ssa)),
        row("MIROpt:LoopPeeling",             loop_peeling::run,              Optional,  Some(Ssa)),
        row("MIROpt:GVN",                     gvn::run,                       Optional,  Some(Ssa)),
        row("MIROpt:LICM",                    licm::run,                      Optional,  Some(Ssa)),
        row("MIROpt:LoopUnswitching",         loop_unswitching::run,          ForHot,    Some(Ssa)),
        row("MIROpt:BoundsCheckElimination",  bounds_check_elimination::run,  Optional,  Some(Ssa)),
        row("MIROpt:LockElision",             lock_elision::run,              Optional,  Some(Ssa)),
        row("MIROpt:Vectorization",           vectorization::run,             ForHot,    Some(Ssa)),
        row("MIROpt:LoopPredication",         loop_predication::run,          ForHot,    Some(Ssa)),
        row("MIROpt:SuspendCheckElimination", suspend_check_elimination::run, Optional,  Some(Ssa)),
        row("MIROpt:BBOpt",                   bb_opt::run,                    Optional,  Some(Ssa)),
        row("MIROpt:WriteBarrierElimination", write_barrier_elimination::run, Optional,  Some(Ssa)),
        row("MIROpt:CodeLayout",              code_layout::run,               Optional,  Some(Ssa)),
    ]
};

/// A pass, one that must come after it, and why. The order is checked against this, not derived.
#[cfg(test)]
#[rustfmt::skip]
const ORDER: &[(&str, &str, &str)] = &[
    ("BuildMIRGraph", "Resolve", "it makes the function"),
    ("Resolve", "SSATransform", "a check that binding drops takes its handler edge and phis with it"),
    ("Resolve", "Devirtualize", "only a bound call is known to link"),
    ("Resolve", "Intrinsics", "a method is known by the class that declares it"),
    ("Devirtualize", "Inline", "only a direct call is inlined without a guard"),
    ("Inline", "Intrinsics", "a callee is copied with its calls of well-known methods still in it"),
    ("Intrinsics", "LocalOpt", "a fast path brings checks of its own"),
    ("Intrinsics", "ConstantProp", "constant arguments decide a fast path's tests"),
    ("Inline", "ScalarReplacement", "an object escapes into its constructor until that is inlined"),
    ("ConstantProp", "ScalarReplacement", "lengths and indices must be constants, and casts gone"),
    ("ScalarReplacement", "JumpThreading", "a flag in a field can be threaded only as a phi"),
    ("ScalarReplacement", "InlineBoxes", "a box can go only while it is one call"),
    ("JumpThreading", "NullCheckElimination", "an inlined null test proves nothing through a flag"),
    ("JumpThreading", "LoopPeeling", "a loop's exit test must be the comparison itself"),
    ("NullCheckElimination", "LoopPeeling", "a needless check would count as a reason to peel"),
    ("LoopPeeling", "GVN", "peeling only turns a loop's checks into repeats, which GVN drops"),
    ("GVN", "LICM", "a repeated check would pin the loads behind it"),
    ("GVN", "BoundsCheckElimination", "a loop's limit and a check's length must be one value"),
    ("LICM", "BoundsCheckElimination", "induction needs a length that is defined before the loop"),
    ("LoopPeeling", "SuspendCheckElimination", "it looks for loops only where a suspend check is"),
    ("LICM", "SuspendCheckElimination", "it looks for loops only where a suspend check is"),
    ("GVN", "LockElision", "two locks must be of one value, with no check between them"),
    ("LICM", "Vectorization", "a kernel's arrays and lengths must be defined before the loop"),
    ("BoundsCheckElimination", "Vectorization", "a counter that starts after a kernel proves nothing"),
    ("LICM", "LoopUnswitching", "a branch's operands must be defined before the loop"),
    ("LoopUnswitching", "Vectorization", "a kernel has no branch"),
    ("Vectorization", "LoopPredication", "an unrolled loop does not count up by one"),
    ("LoopPredication", "SuspendCheckElimination", "each copy of an iteration has a suspend check"),
    ("ConstantProp", "BBOpt", "folding leaves dead code"),
    ("GVN", "BBOpt", "numbering leaves dead code"),
    ("BoundsCheckElimination", "BBOpt", "a length may die with the check that read it"),
    ("SuspendCheckElimination", "BBOpt", "threading passes only through empty blocks"),
    ("SuspendCheckElimination", "WriteBarrierElimination", "no object is fresh past a safepoint"),
    ("LICM", "WriteBarrierElimination", "it moves safepoints, which decide what is fresh"),
    ("BBOpt", "CodeLayout", "the order and the cold marks must be of the final blocks"),
];

impl Row {
    /// Its name, without the prefix that its timing row may have.
    pub fn name(&self) -> &'static str {
        let row = self.stage.name();
        row.strip_prefix("MIROpt:").unwrap_or(row)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place(name: &str) -> usize {
        let place = PIPELINE.iter().position(|row| row.name() == name);
        place.unwrap_or_else(|| panic!("there is no pass {name}"))
    }

    #[test]
    fn the_order_is_the_one_that_the_passes_need() {
        for (before, after, reason) in ORDER {
            assert!(place(before) < place(after), "{before} must precede {after}: {reason}");
        }
    }

    #[test]
    fn no_pass_needs_ssa_before_it_is_made() {
        let early = &PIPELINE[..=place("SSATransform")];
        assert!(early.iter().all(|row| row.form != Some(Ssa)));
    }
}
