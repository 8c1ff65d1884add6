//! Lowers a function in SSA form to Cranelift IR.
//!
//! Hot code gets each operation's fast path inline, and a launchpad out of line for the rest.
//! *Compact* code, which is cold blocks, methods that run once and all of a quick compile, calls the
//! helper outright: that is a fraction of the size, and of the time to compile.

mod allocation;
mod arithmetic;
mod calls;
mod checks;
mod control;
mod guards;
mod heap;
mod intrinsics;
mod launchpads;
mod loops;
mod origins;
mod slots;
mod switch;
mod tables;
mod trail;
mod type_tests;
mod values;

use cranelift_codegen::ir::{self as clif, InstBuilder};
use oatmill_ir::analysis::Cfg;
use oatmill_ir::{
    ArenaVec, ArrayData, Block, Effects, Function, Inst, Nullness, Op, Table, Terminator, Value,
};
use oatmill_model::{Helper, Kind};
use oatmill_oat::{StringPool, Target};

use self::launchpads::Launchpad;
use self::loops::LoopFacts;
pub(crate) use self::origins::Origin;
use self::origins::Origins;
pub use self::trail::Part;
pub(crate) use self::trail::Trail;
use self::values::Values;
use crate::Settings;
use crate::emitter::{Emitter, clif_type};
use crate::roots::Roots;
use crate::stages::{self, GC_MAP, LAUNCHPADS, MIR2LIR};

/// The thorough allocator takes time and memory by the square of the number of loops.
const MAX_LOOPS: usize = 1000;

/// What it takes to make sense of the machine code.
pub(crate) struct Lowered<'a> {
    /// What each external name refers to. A `Literal` counts through `literals`.
    pub(crate) targets: ArenaVec<'a, Target<'a>>,
    pub(crate) literals: ArenaVec<'a, ArrayData<'a>>,
    pub(crate) origins: Origins<'a>,
    pub(crate) roots: Roots<'a>,
    pub(crate) root_area: Option<clif::StackSlot>,
    pub(crate) calls_java: bool,
    /// Whether the code is not worth a thorough allocation of registers.
    pub(crate) is_quick: bool,
}

/// Replaces what `output` holds with `function`.
pub(crate) fn lower<'a>(
    function: &Function<'a>,
    target: &crate::Target,
    settings: Settings,
    output: &mut clif::Function,
    trail: Option<&mut Trail>,
) -> Lowered<'a> {
    let size = function.size() as u64;
    let _stage = stages::enter(&MIR2LIR);
    MIR2LIR.add_work(size);
    let cfg = Cfg::new(function);
    let roots = {
        let _stage = stages::enter(&GC_MAP);
        GC_MAP.add_work(size);
        Roots::new(function, &cfg)
    };

    let loops = LoopFacts::new(function, &cfg);
    let runs_once =
        tables::runs_once(function) && (!loops.has_cycle() || function.method.name == "<clinit>");

    let mut emit = Emitter::new(function, target.isa(), output);
    let mut lowering = Lowering {
        function,
        cfg: &cfg,
        loops: &loops,
        target,
        is_compact: settings.quick || runs_once,
        values: Values::new(function, &roots, &mut emit),
        emit,
        blocks: function.per_block(None),
        origins: Origins::new(function.arena),
        literals: ArenaVec::new_in(function.arena),
        pools: Vec::new(),
        launchpads: ArenaVec::new_in(function.arena),
        calls_java: false,
        uses: runs_once.then(|| tables::count_uses(function)),
        at: Context::default(),
        trail,
    };
    lowering.blocks[Block::ENTRY] = Some(lowering.emit.current_block());
    cfg.reverse_postorder().iter().for_each(|&block| lowering.block(block));
    if !lowering.launchpads.is_empty() {
        let _stage = stages::enter(&LAUNCHPADS);
        LAUNCHPADS.add_work(lowering.launchpads.len() as u64);
        lowering.emit_launchpads();
    }
    lowering.pack_pools();

    let Lowering { emit, values, origins, literals, calls_java, .. } = lowering;
    let is_quick = settings.quick || runs_once && !loops.has_cycle() || loops.count > MAX_LOOPS;
    let root_area = values.root_area();
    Lowered { targets: emit.targets, literals, origins, roots, root_area, calls_java, is_quick }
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
    literals: ArenaVec<'a, ArrayData<'a>>,
    /// The strings of its tables, each pool with its place among the literals.
    pools: Vec<(usize, StringPool)>,
    launchpads: ArenaVec<'a, Launchpad<'a>>,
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
    /// Set if it stands in for the null check before it: its first access must fault under this code.
    null_fault: Option<clif::TrapCode>,
}

impl<'a> Lowering<'_, 'a> {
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
            let count = self.fill_strings(rest).unwrap_or_else(|| {
                self.instruction(inst, following);
                1
            });
            rest = &rest[count..];
        }
        self.note_part(Part::Terminator(block));
        self.terminator(data.terminator);
    }

    fn instruction(&mut self, inst: Inst, following: &[Inst]) {
        let instruction = &self.function[inst];
        let args = instruction.args;
        let result = match instruction.op {
            Op::Nop => None,
            Op::Const(constant) => {
                instruction
                    .result
                    .into_iter()
                    .for_each(|result| self.values.define_constant(result, constant));
                None
            }
            Op::Move => Some(self.value(args[0])),
            Op::Binary(op) => Some(self.binary(op, args[0], args[1])),
            Op::Negate => Some(self.negate(args[0])),
            Op::Convert => {
                instruction.result.map(|result| self.convert(args[0], self.function.kind(result)))
            }
            Op::Narrow(storage) => Some(self.narrow(args[0], storage)),
            Op::Compare(bias) => Some(self.compare(bias, args[0], args[1])),
            Op::Select(condition) => {
                Some(self.select(condition, [args[0], args[1]], args[2], args[3]))
            }

            Op::String(text) => Some(self.string(text)),
            Op::Mirror(class) => Some(self.mirror(class)),
            Op::InstanceOf(class, nullness) => {
                Some(self.instance_of(Helper::InstanceOf, args[0], class, nullness))
            }
            Op::Catches(class) => {
                Some(self.instance_of(Helper::Catches, args[0], class, Nullness::NonNull))
            }
            Op::IsExactly(class) => Some(self.is_exactly(args[0], class)),
            Op::Selects(guess) => Some(self.selects(args[0], guess)),
            Op::Catch => Some(self.catch()),

            Op::New(class) => Some(self.new_object(class)),
            Op::NewArray(class) => Some(self.new_array(class, args[0])),
            Op::NewMultiArray(class) => Some(self.new_multi_array(class, args[0])),
            Op::ArrayLength => Some(self.array_length(args[0])),
            Op::ArrayLoad(storage) => Some(self.array_load(storage, args[0], args[1])),
            Op::Get(field) => Some(self.get(field, args)),
            Op::Call(method, readiness) => self.call_method(method, readiness, args),
            Op::CallDynamic(ty) | Op::CallVariable(_, ty) => self.call_dynamic(ty, args),
            Op::Intrinsic(intrinsic) => self.intrinsic(intrinsic, args, instruction.result),
            Op::Access(mode, storage) => self.access(mode, storage, args),
            Op::Leaf(helper) => self.apply_helper(helper, args),

            op => {
                self.statement(op, args, following);
                None
            }
        };
        if instruction.op.effects().contains(Effects::SAFEPOINT) {
            self.values.pass_safepoint();
        }
        if let Some((value, lowered)) = instruction.result.zip(result) {
            self.note_value(value, lowered);
            self.values.define(&mut self.emit, value, lowered);
        }
    }

    /// Lowers an operation that never has a result.
    fn statement(&mut self, op: Op<'a>, args: &[Value], following: &[Inst]) {
        match op {
            Op::NullCheck => self.null_check(args[0], following),
            Op::BoundsCheck => self.bounds_check(args[0], args[1]),
            Op::ZeroCheck => self.zero_check(args[0]),
            Op::CastCheck(class, nullness) => self.cast_check(args[0], class, nullness),
            Op::StoreCheck => self.store_check(args[0], args[1]),
            Op::InitCheck(class) => self.initialize(self.class_slot(class)),
            Op::FieldCheck(field) => self.field_check(field),
            Op::MethodCheck(method) => self.method_check(method, args[0]),
            Op::SuspendCheck => self.suspend_check(),
            Op::ArrayStore(storage, barrier) => self.array_store(storage, barrier, args),
            Op::FillArray(data) => self.fill_array(args[0], data),
            Op::Put(field, barrier) => self.put(field, barrier, args),
            Op::MonitorEnter => _ = self.apply_helper(Helper::MonitorEnter, args),
            Op::MonitorExit => _ = self.apply_helper(Helper::MonitorExit, args),
            Op::MarkConstructed => {
                let object = self.value(args[0]);
                let class = self.class_of(object);
                self.emit.mark_constructed(object, class);
            }
            Op::PublishFence => self.order_accesses(),
            _ => unreachable!("{op:?} has a result"),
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

    /// Keeps all accesses on their side, but that a later load may pass an earlier store. It serves
    /// for acquiring as well as for publishing, so a fence of stores alone would not do.
    fn order_accesses(&mut self) {
        if self.emit.isa.reorders_stores() {
            self.emit.ins().fence();
        }
    }
}
