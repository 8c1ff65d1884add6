//! The baseline tier: machine code straight from IR over registers, in time linear in its size.
//!
//! There is no SSA and no global allocation. The blocks are laid out as traces, and the machine's
//! registers cache values along each. `docs/tiers.md` has the design.

mod calls;
mod control;
mod convention;
mod frame;
mod instructions;
mod launchpads;
mod resumption;
mod sites;
mod stencils;
mod steps;
mod switch;
mod values;
mod words;

use oatmill_ir::analysis::{Liveness, Traces};
use oatmill_ir::{ArenaMap, ArenaVec, Block, Function, Position, Table, arena_map};
use oatmill_model::{Isa, Kind};
use oatmill_oat::{BlobBuilder, Frame, Relocation};

use self::convention::STACK_ALIGNMENT;
use self::launchpads::Launchpad;
use self::sites::Sites;
use self::stencils::{Shape, Stencils};
use self::steps::{Step, Steps};
use self::values::Values;
use crate::abi::{self, Literals, Scope};
use crate::machine::{Aarch64, Assembler, Label, X86_64};
use crate::optimizing::Optimizer;
use crate::package::{Code, Package, Preamble};
use crate::stages::{self, BASELINE_LAUNCHPADS, BASELINE_LIVENESS, BASELINE_MIR2LIR};
use crate::{Error, Listing, Maker, Part, Target};

/// What one worker keeps from method to method.
pub(crate) enum Baseline {
    X86_64(Box<Workshop<X86_64>>),
    Aarch64(Box<Workshop<Aarch64>>),
}

#[derive(Default)]
pub(crate) struct Workshop<A> {
    body: A,
    /// It is made last, once the size of the frame is known.
    prologue: A,
    stencils: Stencils,
}

/// What one method's compilation borrows.
pub(crate) struct Task<'t, 'a> {
    pub(crate) function: &'t Function<'a>,
    pub(crate) target: &'t Target,
    /// Makes the stencils.
    pub(crate) optimizer: &'t mut Optimizer,
    /// Gets everything but the method's name.
    pub(crate) builder: &'t mut BlobBuilder,
    pub(crate) listing: Option<&'t mut Listing>,
}

impl Baseline {
    /// `None` if the tier does not serve the instruction set.
    pub(crate) fn new(isa: Isa) -> Option<Self> {
        match isa {
            Isa::X86_64 => Some(Self::X86_64(Box::default())),
            Isa::Aarch64 => Some(Self::Aarch64(Box::default())),
            Isa::Riscv64 | Isa::S390x => None,
        }
    }

    pub(crate) fn compile(&mut self, task: Task<'_, '_>) -> Result<(), Error> {
        match self {
            Self::X86_64(workshop) => workshop.compile(task),
            Self::Aarch64(workshop) => workshop.compile(task),
        }
    }
}

impl<A: Assembler> Workshop<A> {
    fn compile(&mut self, task: Task<'_, '_>) -> Result<(), Error> {
        let Task { function, target, optimizer, builder, listing } = task;
        let size = function.size();
        let _stage = stages::enter(&BASELINE_MIR2LIR);
        BASELINE_MIR2LIR.add_work(size as u64);
        let (traces, liveness) = {
            let _stage = stages::enter(&BASELINE_LIVENESS);
            BASELINE_LIVENESS.add_work(size as u64);
            let traces = Traces::new(function);
            let liveness = Liveness::new(function, &traces, |kind| kind == Kind::Ref);
            (traces, liveness)
        };

        self.body.start();
        let mut generator = Generator::new(function, target, &liveness, &mut self.body, size);
        generator.parts = listing.as_ref().map(|_| Vec::new());
        generator.emit_traces(&traces);
        let (exit, save_area) = generator.emit_exit();
        if !generator.launchpads.is_empty() {
            let _stage = stages::enter(&BASELINE_LAUNCHPADS);
            BASELINE_LAUNCHPADS.add_work(generator.launchpads.len() as u64);
            generator.emit_launchpads();
        }
        let Generator {
            values,
            mut sites,
            stencils,
            mut relocations,
            literals,
            mut parts,
            mut starts,
            ..
        } = generator;
        let (outgoing, calls_java, end) =
            (generator.outgoing, generator.calls_java, self.body.offset());
        if sites.has_one_at(end) {
            // A return address must lie within its method.
            self.body.trap();
        }
        self.body.shorten_jumps();
        let moved = |offset: &mut u32| *offset = self.body.moved(*offset);
        sites.offsets().for_each(moved);
        relocations.iter_mut().for_each(|it| moved(&mut it.offset));
        traces.iter().for_each(|trace| moved(&mut starts[trace[0]]));
        parts.iter_mut().flatten().for_each(|(start, _)| moved(start));
        let [exit, end] = [exit, end].map(|offset| self.body.moved(offset));
        let alignment =
            self.stencils.embed(function.arena, &stencils, optimizer, &mut self.body)?;

        // A sampler tells a method's frame from that of its stencil by the size.
        let used = (values.cells.size + outgoing).max(u32::from(!stencils.is_empty()));
        let size = used.next_multiple_of(STACK_ALIGNMENT);
        let deepest_root = sites.deepest_root().unwrap_or(size);
        let frame = Frame { size, roots_offset: size - deepest_root };
        self.prologue.start();
        Generator::emit_prologue(&mut self.prologue, size, save_area);
        let (prologue, body) = (self.prologue.finish(), self.body.finish());
        let preamble =
            Preamble::new(function.arena, target.isa(), frame, calls_java, prologue, alignment);
        let code = Code { preamble, body, alignment };

        let mut package = Package::new(function, target.isa(), code, literals.finish(), builder);
        if let Some((listing, parts)) = listing.zip(parts) {
            let ends = parts.iter().skip(1).map(|&(start, _)| start).chain([end]);
            let ranges = parts.iter().zip(ends).filter(|&(&(start, _), end)| start < end);
            let shift = package.body_start;
            listing.code.extend(
                ranges.map(|(&(start, part), end)| (shift + start..shift + end, Maker::Part(part))),
            );
        }
        let resumption = values.homes.map(|homes| (sites.resumptions(), homes.list));
        sites.package(&mut package, &starts, deepest_root);
        if let Some((resumptions, homes)) = resumption {
            package.add_resumptions(resumptions, &homes, exit);
        }
        package.add_relocations(relocations.into_iter());
        Ok(())
    }
}

/// The state of one method's way through its traces.
struct Generator<'g, 'a, A> {
    function: &'g Function<'a>,
    target: &'g Target,
    liveness: &'g Liveness<'a>,
    code: &'g mut A,
    runs_once: bool,
    /// Whether the current trace calls helpers in place of fast paths.
    is_compact: bool,

    steps: Steps<'a>,
    step: Step<'a>,
    position: Position,
    /// The null check that the next access to an object stands in for.
    unchecked: Option<Position>,
    values: Values<'a>,

    labels: Table<'a, Block, Option<Label>>,
    /// The offset of each block that starts a trace.
    starts: Table<'a, Block, u32>,
    /// Where every return goes, in a method that has a handler.
    exit: Option<Label>,
    /// In any other, the offset of a return that can serve as its way out.
    epilogue: Option<u32>,
    launchpads: ArenaVec<'a, Launchpad<'a>>,
    stencils: ArenaVec<'a, (Shape<'a>, Label)>,
    stencil_labels: ArenaMap<'a, Shape<'a>, Label>,
    sites: Sites<'a>,
    relocations: ArenaVec<'a, Relocation<'a>>,
    literals: Literals<'a>,
    /// The bytes of its own arguments on the stack, and the most of any callee's.
    incoming: u32,
    outgoing: u32,
    calls_java: bool,
    /// For a listing, the offset at which each part starts.
    parts: Option<Vec<(u32, Part)>>,
}

impl<'g, 'a, A: Assembler> Generator<'g, 'a, A> {
    fn new(
        function: &'g Function<'a>,
        target: &'g Target,
        liveness: &'g Liveness<'a>,
        code: &'g mut A,
        size: usize,
    ) -> Self {
        let arena = function.arena;
        let has_handler = |&block: &Block| function[block].terminator.handler().is_some();
        Self {
            function,
            target,
            liveness,
            runs_once: abi::runs_once(function),
            is_compact: false,
            steps: Steps::new(function, liveness, &A::ROLES),
            step: Step::of(Part::Label(Block::ENTRY)),
            position: Position::default(),
            unchecked: None,
            values: Values::new(function),
            labels: function.per_block(None),
            starts: function.per_block(0),
            exit: function.order.iter().any(has_handler).then(|| code.label()),
            epilogue: None,
            launchpads: ArenaVec::new_in(arena),
            stencils: ArenaVec::new_in(arena),
            stencil_labels: arena_map(arena),
            sites: Sites::new(arena, size / 2),
            relocations: ArenaVec::with_capacity_in(size / 2, arena),
            literals: Literals::new(arena),
            incoming: 0,
            outgoing: 0,
            calls_java: false,
            parts: None,
            code,
        }
    }

    fn scope(&self) -> Scope<'g, 'a> {
        Scope { function: self.function, position: self.position }
    }

    /// Says what the next code is for.
    fn begin(&mut self, part: Part) {
        self.code.make_room();
        if let Some(parts) = &mut self.parts {
            parts.push((self.code.offset(), part));
        }
    }

    fn emit_traces(&mut self, traces: &Traces<'a>) {
        let function = self.function;
        let mut later_blocks = traces.blocks()[1..].iter().copied();
        for trace in traces.iter() {
            let head = trace[0];
            self.steps.plan(function, self.liveness, trace);
            self.is_compact =
                self.runs_once || head != Block::ENTRY && Traces::is_cold(function, head);
            self.begin(Part::Label(head));
            if head == Block::ENTRY {
                self.take_params();
                if function.is_counted {
                    self.code.make_room();
                    self.count_entry();
                }
            } else {
                let label = self.label_of(head);
                self.code.bind(label);
                self.starts[head] = self.code.offset();
            }
            while let Some(step) = self.steps.pending.pop() {
                self.step = step;
                self.begin(step.part);
                match step.part {
                    Part::Inst(inst) => self.instruction(&function[inst]),
                    Part::Terminator(block) => {
                        self.terminator(&function[block].terminator, later_blocks.next());
                    }
                    Part::Label(_) => unreachable!("a label is no step"),
                }
                self.values.end_step();
            }
            self.values.forget();
        }
    }
}
