//! The back end's rows in the timing report, Cranelift's own passes among them.

use std::any::Any;
use std::cell::Cell;

use cranelift_codegen::timing::{self, Pass, Profiler};
use oatmill_timings::{Stage, StageGuard};

pub(crate) static SPECIAL_MIR2LIR: Stage = Stage::new("SpecialMIR2LIR");
pub(crate) static BASELINE_LIVENESS: Stage = Stage::new("Baseline:Liveness");
pub(crate) static BASELINE_MIR2LIR: Stage = Stage::new("Baseline:MIR2LIR");
pub(crate) static BASELINE_LAUNCHPADS: Stage = Stage::new("Baseline:Launchpads");
pub(crate) static STENCILS: Stage = Stage::new("Baseline:Stencils");
pub(crate) static MIR2LIR: Stage = Stage::new("MIR2LIR");
pub(crate) static LAUNCHPADS: Stage = Stage::new("Launchpads");
pub(crate) static REGISTER_ALLOCATION: Stage = Stage::new("RegisterAllocation");
pub(crate) static ASSEMBLE: Stage = Stage::new("Assemble");
pub(crate) static LITERAL_DATA: Stage = Stage::new("LiteralData");
pub(crate) static PC_MAPPING_TABLE: Stage = Stage::new("PcMappingTable");
pub(crate) static GC_MAP: Stage = Stage::new("GcMap");
pub(crate) static CLEANUP: Stage = Stage::new("Cleanup");
pub(crate) static VERIFIER: Stage = Stage::new("Cranelift:Verifier");
/// What Cranelift does between its named passes, such as ordering blocks and laying out calls.
pub(crate) static SETUP: Stage = Stage::new("Cranelift:Setup");
static FLOW_GRAPH: Stage = Stage::new("Cranelift:FlowGraph");

thread_local! {
    /// The stage last entered and not left in good order, so still known after a panic.
    static CURRENT: Cell<&'static Stage> = const { Cell::new(&MIR2LIR) };
    static IS_PROFILED: Cell<bool> = const { Cell::new(false) };
}

/// Leaves a stage when dropped.
pub(crate) struct Entered {
    _timing: StageGuard,
    outer: &'static Stage,
}

impl Drop for Entered {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            CURRENT.set(self.outer);
        }
    }
}

pub(crate) fn enter(stage: &'static Stage) -> Entered {
    Entered { _timing: stage.enter(), outer: CURRENT.replace(stage) }
}

/// The name of the stage in which this thread last panicked.
pub(crate) fn current() -> &'static str {
    CURRENT.get().name()
}

/// Readies this thread for a method: Cranelift's passes are to report to our stages.
pub(crate) fn begin_method() {
    CURRENT.set(&MIR2LIR);
    if !IS_PROFILED.replace(true) {
        timing::set_thread_profiler(Box::new(CraneliftPasses));
    }
}

struct CraneliftPasses;

impl Profiler for CraneliftPasses {
    fn start_pass(&self, pass: Pass) -> Box<dyn Any> {
        let stage = match pass {
            Pass::vcode_lower => &MIR2LIR,
            Pass::regalloc => &REGISTER_ALLOCATION,
            Pass::vcode_emit | Pass::vcode_emit_finish => &ASSEMBLE,
            Pass::flowgraph | Pass::domtree => &FLOW_GRAPH,
            // The rest are too small for a row, and count for the stage around them.
            _ => return Box::new(()),
        };
        Box::new(enter(stage))
    }
}
