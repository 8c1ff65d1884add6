//! Lowers a function in SSA form to Cranelift IR.
//!
//! Hot code gets each operation's fast path inline, and a launchpad out of line for the rest.
//! *Compact* code, which is cold blocks, methods that run once and all of a quick compile, calls the
//! helper outright: that is a fraction of the size, and of the time to compile.

mod allocation;
mod arithmetic;
mod assumptions;
mod calls;
mod checks;
mod control;
mod fast_paths;
mod heap;
mod intrinsics;
mod launchpads;
mod loops;
mod origins;
mod output;
mod switch;
mod trail;
mod values;
mod vectors;

use cranelift_codegen::ir::{self as clif, InstBuilder};
use oatmill_ir::analysis::Cfg;
use oatmill_ir::{
    ArenaVec, ArrayData, Block, Effects, FactTest, Function, Inst, Instruction, Op, Table,
    Terminator, Value,
};
use oatmill_model::Kind;

use self::assumptions::Exits;
use self::launchpads::Launchpad;
use self::loops::LoopFacts;
use self::origins::{Origin, Origins};
pub(crate) use self::trail::Trail;
use self::values::Values;
use crate::Part;
use crate::abi::{self, Literals, Scope, Sequences};
use crate::emitter::{Emitter, clif_type};
use crate::late::{Deferred, LateCall};
use crate::optimizing::roots::Roots;
use crate::stages::{self, GC_MAP, LAUNCHPADS, MIR2LIR};

/// The thorough allocator takes time and memory by the square of the number of loops.
const MAX_LOOPS: usize = 1000;

/// What it takes to make sense of the machine code.
pub(crate) struct Lowered<'a> {
    pub(crate) deferred: Deferred<'a>,
    pub(crate) literals: &'a [ArrayData<'a>],
    pub(crate) origins: Origins<'a>,
    pub(crate) roots: Roots<'a>,
    pub(crate) calls_java: bool,
    /// Whether the code is not worth a thorough allocation of registers.
    pub(crate) is_quick: bool,
}

/// Replaces what `output` holds with `function`.
pub(crate) fn lower<'a>(
    function: &Function<'a>,
    target: &crate::Target,
    is_quick: bool,
    output: &mut clif::Function,
    trail: Option<&mut Trail>,
) -> Lowered<'a> {
    let _stage = stages::enter(&MIR2LIR);
    let cfg = Cfg::new(function);
    let roots = {
        let _stage = stages::enter(&GC_MAP);
        Roots::new(function, &cfg)
    };

    let loops = LoopFacts::new(function, &cfg);
    let runs_once =
        abi::runs_once(function) && (!loops.has_cycle() || function.method.name == "<clinit>");

    let mut emit = Emitter::new(function, target.isa(), output);
    let mut lowering = Lowering {
        function,
        cfg: &cfg,
        loops: &loops,
        target,
        is_compact: is_quick || runs_once,
        values: Values::new(function, &roots, &mut emit),
        emit,
        blocks: function.per_block(None),
        origins: Origins::new(function.arena),
        literals: Literals::new(function.arena),
        launchpads: ArenaVec::new_in(function.arena),
        late_launchpads: ArenaVec::new_in(function.arena),
        exits: Exits::default(),
        way_out: None,
        calls_java: false,
        uses: runs_once.then(|| count_uses(function)),
        at: Context::default(),
        trail,
    };
    lowering.blocks[Block::ENTRY] = Some(lowering.emit.current_block());
    lowering.share_way_out();
    cfg.reverse_postorder().iter().for_each(|&block| lowering.block(block));
    if !lowering.launchpads.is_empty() {
        let _stage = stages::enter(&LAUNCHPADS);
        LAUNCHPADS.add_work(lowering.launchpads.len() as u64);
        lowering.emit_launchpads();
    }
    lowering.emit_exits();

    let Lowering { emit, values, origins, literals, late_launchpads, calls_java, .. } = lowering;
    let is_quick = is_quick || runs_once && !loops.has_cycle() || loops.count > MAX_LOOPS;
    let deferred = Deferred {
        names: emit.names.into_bump_slice(),
        launchpads: late_launchpads.into_bump_slice(),
        root_area: values.root_area(),
    };
    Lowered { deferred, literals: literals.finish(), origins, roots, calls_java, is_quick }
}

/// How often each value is used.
fn count_uses<'a>(function: &Function<'a>) -> Table<'a, Value, u32> {
    let mut uses = function.per_value(0);
    for &block in &function.order {
        let args = function.instructions(block).flat_map(|inst| inst.args).copied();
        args.chain(function[block].terminator.uses()).for_each(|value| uses[value] += 1);
    }
    uses
}

struct Lowering<'l, 'a> {
    function: &'l Function<'a>,
    cfg: &'l Cfg<'a>,
    loops: &'l LoopFacts<'a>,
    target: &'l crate::Target,
    /// Whether all is compact that lies in no loop.
    is_compact: bool,
    emit: Emitter<'l, 'a>,
    values: Values<'l, 'a>,
    /// Where each block's code starts, once an edge has led to it.
    blocks: Table<'a, Block, Option<clif::Block>>,
    origins: Origins<'a>,
    literals: Literals<'a>,
    launchpads: ArenaVec<'a, Launchpad<'a>>,
    late_launchpads: ArenaVec<'a, (clif::SourceLoc, LateCall<'a>)>,
    exits: Exits<'a>,
    /// The block that returns, if there is only one.
    way_out: Option<clif::Block>,
    calls_java: bool,
    /// How often each value is used, in code that runs once.
    uses: Option<Table<'a, Value, u32>>,
    at: Context,
    trail: Option<&'l mut Trail>,
}

/// The circumstances of the instruction being lowered.
#[derive(Clone, Copy, Default)]
struct Context {
    origin: Origin,
    is_cold: bool,
    is_compact: bool,
    is_in_loop: bool,
    /// Where its exceptions go, if it is in a try region.
    handler: Option<clif::Block>,
}

impl<'l, 'a> Lowering<'l, 'a> {
    fn block(&mut self, block: Block) {
        let function = self.function;
        let data = &function[block];
        let start = self.blocks[block].expect("an earlier block leads here");
        self.emit.switch_to(start);
        self.note_part(Part::Label(block));
        let is_in_loop = self.loops.is_in_loop(block);
        self.at = Context {
            is_cold: data.is_cold,
            is_compact: data.is_cold || self.is_compact && !is_in_loop,
            is_in_loop,
            ..Context::default()
        };

        self.values.enter(block, self.loops.is_quiet(self.cfg, block));
        for (index, &param) in data.params.iter().enumerate() {
            let value = match block {
                Block::ENTRY => self.emit.param(index),
                _ => self.emit.dfg().block_params(start)[index],
            };
            self.note_value(param, value);
            self.values.define(&mut self.emit, param, value);
        }

        let mut rest = &data.insts[..];
        while let [inst, ref following @ ..] = *rest {
            if matches!(data.terminator, Terminator::Try { inst: tried, .. } if tried == inst) {
                self.at.handler = Some(self.emit.add_block(true));
            }
            self.at.origin = Origin { position: function[inst].position, inst: Some(inst) };
            self.note_part(Part::Inst(inst));
            if let (Op::Assume(assumption), [], Terminator::Unreachable) =
                (function[inst].op, following, data.terminator)
                && assumption.fact.test() == FactTest::Fails
            {
                return self.deoptimize(assumption.state, function[inst].args);
            }
            let count = self.fill_strings(rest).unwrap_or_else(|| {
                self.instruction(inst, following);
                1
            });
            rest = &rest[count..];
        }
        self.note_part(Part::Terminator(block));
        self.terminator(data.terminator);
    }

    fn scope(&self) -> Scope<'l, 'a> {
        Scope { function: self.function, position: self.at.origin.position }
    }

    fn instruction(&mut self, inst: Inst, following: &[Inst]) {
        let instruction = &self.function[inst];
        let result = match self.scope().helper_call(instruction, self.target) {
            Some(call) => self.helped(instruction, call, following),
            None => self.unaided(instruction),
        };
        if instruction.op.effects().contains(Effects::SAFEPOINT) {
            self.values.pass_safepoint();
        }
        if let Some((value, lowered)) = instruction.result.zip(result) {
            self.note_value(value, lowered);
            self.values.define(&mut self.emit, value, lowered);
        }
    }

    /// Lowers an instruction that has no helper.
    fn unaided(&mut self, instruction: &Instruction<'a>) -> Option<clif::Value> {
        let (&Instruction { op, args, result, .. }, scope) = (instruction, self.scope());
        Some(match op {
            Op::Const(constant) => {
                self.values.define_constant(result?, constant);
                return None;
            }
            Op::Known(object) => {
                self.values.define_known(result?, object.root);
                return None;
            }
            Op::Move => self.value(args[0]),
            Op::Binary(op) => result.map(|_| self.binary(op, args[0], args[1]))?,
            Op::Negate => self.negate(args[0]),
            Op::Convert => self.convert(args[0], self.function.kind(result?)),
            Op::Narrow(storage) => self.narrow(args[0], storage),
            Op::Compare(bias) => self.compare(bias, args[0], args[1]),
            Op::Select(condition) => self.select(condition, [args[0], args[1]], args[2], args[3]),

            Op::IsExactly(class) => {
                let object = self.value(args[0]);
                self.emit.is_exactly(scope, object, class)
            }
            Op::Selects(guess) => {
                let receiver = self.value(args[0]);
                self.emit.selects(scope, receiver, guess)
            }
            Op::Catch => self.emit.catch(),
            Op::ArrayLength => {
                let array = self.value(args[0]);
                self.emit.array_length(array)
            }
            Op::ArrayLoad(storage) => self.array_load(storage, args[0], args[1]),
            Op::Get(field) => self.get(field, args),
            Op::Call(method, readiness) => self.call_method(method, readiness, args)?,
            Op::CallDynamic(ty) | Op::CallVariable(_, ty) => self.call_dynamic(ty, args)?,
            Op::CallRecord(ty) => self.call_record(ty, args)?,
            Op::Vector(kernel) => self.vector_loop(kernel, args)?,
            Op::Intrinsic(intrinsic) => self.intrinsic(intrinsic, args, result)?,
            Op::Access(mode, storage) => self.access(mode, storage, args)?,
            op => {
                self.statement(op, args);
                return None;
            }
        })
    }

    /// Lowers an operation that never has a result.
    fn statement(&mut self, op: Op<'a>, args: &[Value]) {
        match op {
            Op::Nop | Op::FieldCheck(_) | Op::Checkpoint(_) => {}
            Op::Assume(assumption) => self.assume(assumption, args),
            Op::ArrayStore(storage, barrier) => self.array_store(storage, barrier, args),
            Op::Put(field, barrier) => self.put(field, barrier, args),
            Op::FillArray(data) => {
                let call = self.literals.fill_array(args[0], *data);
                let call = self.lower_call(call);
                self.call_helper(call, None);
            }
            Op::MarkConstructed => {
                let object = self.value(args[0]);
                self.emit.mark_constructed(object);
            }
            Op::PublishFence => self.order_accesses(),
            _ => unreachable!("{op:?} has a result or a helper"),
        }
    }

    fn value(&mut self, value: Value) -> clif::Value {
        let lowered = self.values.get(&mut self.emit, value);
        self.note_value(value, lowered)
    }

    fn lowered(&mut self, values: &[Value]) -> &'a [clif::Value] {
        self.function.arena.alloc_slice_fill_iter(values.iter().map(|&value| self.value(value)))
    }

    /// A block on the way through the current instruction.
    fn add_block(&mut self) -> clif::Block {
        self.emit.add_block(self.at.is_cold)
    }

    /// Like [`Self::add_block`], for the paths of an instruction to bring their results to.
    fn add_join(&mut self, kind: Kind) -> (clif::Block, clif::Value) {
        let block = self.add_block();
        (block, self.emit.dfg().append_block_param(block, clif_type(kind)))
    }

    /// Like [`Self::add_join`], if there is a result.
    fn add_join_for(&mut self, kind: Option<Kind>) -> (clif::Block, Option<clif::Value>) {
        let block = self.add_block();
        (block, kind.map(|kind| self.emit.dfg().append_block_param(block, clif_type(kind))))
    }

    /// Keeps all accesses on their side, but that a later load may pass an earlier store. It serves
    /// for acquiring as well as for publishing, so a fence of stores alone would not do.
    fn order_accesses(&mut self) {
        if self.emit.isa.reorders_stores() {
            self.emit.ins().fence();
        }
    }
}
