//! What ties a method's IR to its machine code, with any Cranelift IR between them as text.

use std::fmt;
use std::ops::Range;

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::{self as clif, ExternalName, GlobalValueData, InstructionData};
use oatmill_ir::{Block, Inst, Value};
use oatmill_model::Slot;
use oatmill_oat::RelocationTarget;

use crate::abi::{Argument, Dispatch};
use crate::generated::Generated;
use crate::late::{Deferred, Lasting, LateCall, LateCallee, Name};
use crate::optimizing::Trail;
use crate::trap_codes::Pseudo;

/// A line of a function's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The start of a block, where its parameters arrive.
    Label(Block),
    /// An instruction.
    Inst(Inst),
    /// The end of a block.
    Terminator(Block),
}

/// What a stretch of machine code was made from.
#[derive(Clone, Copy, Debug)]
pub enum Maker {
    /// The Cranelift instruction with this number.
    Cranelift(u32),
    /// In baseline code, our own IR.
    Part(Part),
}

/// How one method's code came about.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// Cranelift's blocks, in the order of the layout. Baseline code has none.
    pub blocks: Vec<ListedBlock>,
    /// The names of Cranelift's values, each with one of ours that it holds.
    pub values: Vec<(String, Value)>,
    /// Ascending ranges of the blob's code.
    pub code: Vec<(Range<u32>, Maker)>,
}

/// One of Cranelift's blocks.
#[derive(Clone, Debug)]
pub struct ListedBlock {
    /// Its name and parameters.
    pub label: String,
    /// Its instructions, of which the last names its successors.
    pub insts: Vec<ListedInst>,
}

/// One of Cranelift's instructions.
#[derive(Clone, Debug)]
pub struct ListedInst {
    /// Tells it from the others.
    pub number: u32,
    /// As Cranelift spells it.
    pub text: String,
    /// What it calls or takes the address of.
    pub symbol: Option<String>,
    /// What it was made for.
    pub part: Option<Part>,
    /// What it does in the frame. All else that its code does there is the register allocator's.
    pub frame_use: Option<FrameUse>,
}

/// Why one of Cranelift's instructions names a place in the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameUse {
    /// It takes the address of the GC roots.
    Address,
    /// It stores a reference in its GC root.
    Spill,
    /// It loads a reference from its GC root.
    Reload,
    /// It may pass arguments there.
    Call,
    /// It restores the caller's registers.
    Return,
}

impl Listing {
    pub(crate) fn new(function: &clif::Function, deferred: Deferred<'_>, trail: Trail) -> Self {
        let inst = |inst: clif::Inst| ListedInst {
            number: inst.as_u32(),
            text: function.dfg.display_inst(inst).to_string(),
            symbol: name_index(function, inst).map(|index| describe_name(deferred.names[index])),
            part: trail.part_of(inst),
            frame_use: frame_use(&function.dfg, inst),
        };
        let blocks = function.layout.blocks().map(|block| {
            let mut label = String::new();
            cranelift_codegen::write::write_block_header(&mut label, function, block, 4)
                .expect("a string takes any text");
            let insts = function.layout.block_insts(block).map(inst).collect();
            ListedBlock { label: label.trim_end().to_owned(), insts }
        });
        let values = trail.values.iter().map(|&(lowered, value)| (lowered.to_string(), value));
        Self { blocks: blocks.collect(), values: values.collect(), code: Vec::new() }
    }

    /// Puts each instruction's number in place of its source location, which changes no code.
    pub(crate) fn number_locations(function: &mut clif::Function) {
        for inst in (0..function.dfg.num_insts()).map(clif::Inst::new) {
            function.set_srcloc(inst, clif::SourceLoc::new(inst.as_u32()));
        }
    }

    /// Takes the ranges from code that was generated after [`Self::number_locations`]. `place` says
    /// where an offset of that lies in the blob.
    pub(crate) fn locate(&mut self, numbered: &Generated, place: impl Fn(u32) -> u32) {
        let stretches = numbered.stretches.iter().filter(|it| !it.location.is_default());
        self.code = stretches
            .map(|it| (place(it.start)..place(it.end), Maker::Cranelift(it.location.bits())))
            .filter(|(range, _)| !range.is_empty())
            .collect();
    }
}

/// The Cranelift IR, with what each symbol stands for.
impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ListedBlock { label, insts } in &self.blocks {
            writeln!(f, "{label}")?;
            for ListedInst { text, symbol, .. } in insts {
                match symbol {
                    Some(symbol) => writeln!(f, "    {text}  ; {symbol}")?,
                    None => writeln!(f, "    {text}")?,
                }
            }
        }
        Ok(())
    }
}

fn frame_use(dfg: &clif::DataFlowGraph, inst: clif::Inst) -> Option<FrameUse> {
    // The roots are a function's only stack slot.
    let is_address = |inst: clif::Inst| dfg.insts[inst].opcode() == clif::Opcode::StackAddr;
    let is_at_root =
        dfg.inst_args(inst).iter().any(|&arg| dfg.value_def(arg).inst().is_some_and(is_address));
    let opcode = dfg.insts[inst].opcode();
    let is_launchpad = dfg.insts[inst].trap_code().and_then(Pseudo::of).is_some();
    let uses = [
        (is_address(inst), FrameUse::Address),
        (opcode.is_call() || is_launchpad, FrameUse::Call),
        (opcode.is_return(), FrameUse::Return),
        (is_at_root && opcode.can_store(), FrameUse::Spill),
        (is_at_root && opcode.can_load(), FrameUse::Reload),
    ];
    uses.into_iter().find_map(|(applies, frame_use)| applies.then_some(frame_use))
}

fn name_index(function: &clif::Function, inst: clif::Inst) -> Option<usize> {
    let name = match function.dfg.insts[inst] {
        InstructionData::Call { func_ref, .. } | InstructionData::TryCall { func_ref, .. } => {
            &function.dfg.ext_funcs[func_ref].name
        }
        InstructionData::UnaryGlobalValue { global_value, .. } => {
            let GlobalValueData::Symbol { name, .. } = &function.global_values[global_value] else {
                return None;
            };
            name
        }
        _ => return None,
    };
    if let ExternalName::User(name) = name { Some(name.index()) } else { None }
}

fn describe_name(name: Name<'_>) -> String {
    match name {
        Name::Symbol(target) => describe(target),
        Name::Late(call) => describe_call(call),
    }
}

fn describe_call(call: &LateCall<'_>) -> String {
    let callee = match call.callee {
        LateCallee::Named(target) | LateCallee::Dispatched(Dispatch::Cached(_, target), _) => {
            describe(target)
        }
        LateCallee::Dispatched(Dispatch::Vtable(offset), _) => format!("the vtable at {offset}"),
    };
    let args = call.args.iter().map(|&arg| match arg {
        Argument::Value(Lasting::Constant(constant)) => constant.bits().to_string(),
        Argument::Value(Lasting::Root(index)) => format!("root {index}"),
        Argument::Int(number) => number.to_string(),
        Argument::Address(target) => describe(target),
    });
    match Vec::from_iter(args).join(", ") {
        args if args.is_empty() => callee,
        args => format!("{callee}, given {args}"),
    }
}

fn describe(target: RelocationTarget<'_>) -> String {
    match target {
        RelocationTarget::Helper(helper) => format!("helper {}", helper.signature().name),
        RelocationTarget::Literal(_) => "array data".to_owned(),
        RelocationTarget::Slot(slot)
        | RelocationTarget::Thunk(slot)
        | RelocationTarget::Method(slot) => match slot {
            Slot::Class { name, .. } => name.dotted().to_string(),
            Slot::String(text) => format!("{text:?}"),
            Slot::Field { field, .. } => field.to_string(),
            Slot::Method { method, .. } => method.to_string(),
            Slot::Dynamic { .. } => "call site".to_owned(),
            Slot::Validity => "validity".to_owned(),
            Slot::Counter(_) => "counter".to_owned(),
        },
    }
}
