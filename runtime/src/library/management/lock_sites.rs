//! Which monitors a method holds at a place in its bytecode, and where it got them from.
//!
//! Locking writes nothing but the object's header, so this is all that ties a lock to a frame.

use oatmill_classpath::AccessFlags;
use oatmill_ir::{Arena, Block, Function, Instruction, Op, Table, Value as Register};

use crate::execution::bytecode;
use crate::execution::stack::JavaFrame;
use crate::library::prelude::*;

/// How many moves and loads are followed back from a use.
const MAX_STEPS: u32 = 12;

/// Where a frame got a reference from.
pub(super) enum Source {
    Unknown,
    /// Any receiver is the first.
    Argument(usize),
    Mirror(Class),
    Static(Field),
    Field(Box<Self>, Field),
}

/// What holds of every frame that is stopped at one place.
#[derive(Default)]
pub(super) struct LockSite {
    /// Outermost first.
    pub(super) locks: Vec<Source>,
    /// The name of the method that is called there, and its arguments.
    pub(super) call: Option<(Vec<u8>, Vec<Source>)>,
}

impl LockSite {
    /// This is no safepoint.
    pub(super) fn of(JavaFrame { method, position }: JavaFrame) -> Self {
        let Some(position) = position else { return Self::of_native(method) };
        let arena = &Arena::new();
        let Ok(function) = &bytecode::build(arena, method) else { return Self::default() };
        let definitions = Definitions::of(function, method.class());
        let sources = |registers: &[Register]| {
            registers.iter().map(|&register| definitions.source(register, MAX_STEPS)).collect()
        };
        let mut site = Self::default();
        each_instruction(function, |instruction, held| {
            if instruction.position.0 != position {
                return;
            }
            // A synchronized method's own locking shares the position of its first instruction.
            if held.len() > site.locks.len() {
                site.locks = sources(held);
            }
            if let Op::Call(callee, _) = instruction.op {
                site.call = Some((callee.reference.name.0.into(), sources(instruction.args)));
            }
        });
        site
    }

    fn of_native(method: Method) -> Self {
        let is_synchronized = method.flags().contains(AccessFlags::SYNCHRONIZED);
        let lock =
            if method.is_static() { Source::Mirror(method.class()) } else { Source::Argument(0) };
        Self { locks: Vec::from_iter(is_synchronized.then_some(lock)), call: None }
    }
}

/// Visits each instruction with the locks that are held before it.
fn each_instruction<'a>(
    function: &Function<'a>,
    mut visit: impl FnMut(&Instruction<'a>, &[Register]),
) {
    let exits = bytecode::follow_paths(function, (Block::ENTRY, 0), Vec::new(), |held, next| {
        visit(next, held);
        match next.op {
            Op::MonitorEnter => held.push(next.args[0]),
            Op::MonitorExit => _ = held.pop(),
            _ => {}
        }
    });
    exits.for_each(drop);
}

#[derive(Clone, Copy)]
enum Definition<'a> {
    None,
    Parameter(usize),
    Instruction(Instruction<'a>),
    Several,
}

/// What assigns each register of a method of `class`.
struct Definitions<'a> {
    class: Class,
    table: Table<'a, Register, Definition<'a>>,
}

impl<'a> Definitions<'a> {
    fn of(function: &Function<'a>, class: Class) -> Self {
        let mut table = function.per_value(Definition::None);
        for (index, &parameter) in function[Block::ENTRY].params.iter().enumerate() {
            table[parameter] = Definition::Parameter(index);
        }
        for &instruction in function.order.iter().flat_map(|&block| function.instructions(block)) {
            if let Some(result) = instruction.result {
                table[result] = match table[result] {
                    Definition::None => Definition::Instruction(instruction),
                    _ => Definition::Several,
                };
            }
        }
        Self { class, table }
    }

    fn source(&self, register: Register, steps: u32) -> Source {
        match self.table[register] {
            Definition::Parameter(index) => Source::Argument(index),
            Definition::Instruction(instruction) if steps > 0 => {
                self.result_of(instruction, steps - 1).unwrap_or(Source::Unknown)
            }
            _ => Source::Unknown,
        }
    }

    fn result_of(
        &self,
        Instruction { op, args, .. }: Instruction<'a>,
        steps: u32,
    ) -> Option<Source> {
        match op {
            Op::Move => Some(self.source(args[0], steps)),
            Op::Mirror(class) => self.class.find_named(class.name).map(Source::Mirror),
            Op::Get(field) => {
                let named = field.reference;
                let field = self.class.find_named(named.class)?.find_field(named.name, named.ty)?;
                match (field.storage(), field.declared().is_static(), args) {
                    (Storage::Ref, true, []) => Some(Source::Static(field)),
                    (Storage::Ref, false, &[object]) => {
                        Some(Source::Field(self.source(object, steps).into(), field))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

impl Source {
    /// What the frame would get from there now, given what is known of its arguments. The world is
    /// stopped.
    pub(super) fn read<'r>(
        &self,
        arguments: &[Option<RawRef<'r>>],
        proof: NoSafepoint<'r>,
    ) -> Option<RawRef<'r>> {
        match self {
            Self::Unknown => None,
            Self::Argument(index) => *arguments.get(*index)?,
            Self::Mirror(class) => class.raw_mirror(proof),
            Self::Static(field) => field.static_place(proof).reference(),
            Self::Field(base, field) => {
                let base =
                    base.read(arguments, proof).filter(|it| it.class().is_subtype_of(field.class));
                field.place(base?).reference()
            }
        }
    }
}
