//! The inlined frames that a position lies in.

use oatmill_ir::{ArenaVec, Block, Function, Inlined, Position, Program, Terminator, Type, Value};
use oatmill_model::MethodRef;

use super::Inlinee;
use super::policy::{self, MAX_DEPTH_WITH_GLUE, MAX_SIZE_WITH_GLUE};
use super::refusal::Refusal;

const MAX_POSITION: u32 = u32::MAX / 2;

pub(super) struct Frames<'a> {
    /// The first position that no frame has.
    unused: Position,
    /// By a frame's start, the receiver whose class its guard has tested, and that class.
    guarded: ArenaVec<'a, (Position, Value, Type<'a>)>,
    /// The starts of the frames of glue, which count for no depth.
    glue: ArenaVec<'a, Position>,
}

impl<'a> Frames<'a> {
    pub(super) fn new(function: &Function<'a>) -> Self {
        let arena = function.arena;
        Self {
            unused: end(function),
            guarded: ArenaVec::new_in(arena),
            glue: ArenaVec::new_in(arena),
        }
    }

    /// Gives a callee its range of positions, and returns where that starts.
    pub(super) fn enter(&mut self, function: &mut Function<'a>, inlinee: &Inlinee<'a>) -> Position {
        let (start, method, call) = (self.unused, inlinee.callee.method, inlinee.call.position);
        self.unused.0 += end(inlinee.callee).0;
        function.inlined.push(Inlined { start, method, call });
        self.glue.extend(inlinee.is_glue.then_some(start));
        if let Some(class) = inlinee.receiver {
            self.guarded.push((start, inlinee.call.args[0], Type::Exact(class)));
        }
        start
    }

    /// A call may be replaced if it is not too deep down, and not in the callee itself, or in a hot
    /// method at most once.
    pub(super) fn admit(
        &self,
        function: &Function<'a>,
        at: Position,
        callee: MethodRef<'_>,
        program: &dyn Program,
    ) -> Result<(), Refusal<'a>> {
        let (mut depth, mut copies) = (0, usize::from(callee == function.method));
        for frame in around(function, at) {
            depth += usize::from(self.glue.binary_search(&frame.start).is_err());
            copies += usize::from(frame.method == callee);
        }
        if self.unused.0 >= MAX_POSITION || depth >= policy::max_depth(program) {
            return Err(Refusal::TooDeep(depth));
        }
        if copies > usize::from(function.is_hot) { Err(Refusal::Recursive) } else { Ok(()) }
    }

    /// Whether glue may be inlined here. It has no budget, and so this is all that ends it.
    pub(super) fn has_room(&self, function: &Function<'a>, at: Position) -> bool {
        self.unused.0 < MAX_POSITION
            && function.inst_count() < MAX_SIZE_WITH_GLUE
            && around(function, at).count() < MAX_DEPTH_WITH_GLUE
    }

    /// What the guard of a frame around this position has proven of a value.
    pub(super) fn type_of(
        &self,
        function: &Function<'a>,
        at: Position,
        value: Value,
    ) -> Option<Type<'a>> {
        around(function, at).find_map(|frame| {
            let index = self.guarded.binary_search_by_key(&frame.start, |it| it.0).ok()?;
            let (_, receiver, ty) = self.guarded[index];
            (receiver == value).then_some(ty)
        })
    }
}

/// Innermost first.
fn around<'f, 'a>(
    function: &'f Function<'a>,
    at: Position,
) -> impl Iterator<Item = &'f Inlined<'a>> {
    std::iter::successors(function.inlined_at(at), |frame| function.inlined_at(frame.call))
}

/// The position after the last that a function uses.
fn end(function: &Function<'_>) -> Position {
    let in_block = |&block: &Block| {
        let thrown = match function[block].terminator {
            Terminator::Throw { position, .. } => Some(position),
            _ => None,
        };
        function.instructions(block).map(|it| it.position).chain(thrown)
    };
    let positions = function.order.iter().flat_map(in_block);
    let last = positions.chain(function.inlined.last().map(|it| it.start)).max();
    Position(last.unwrap_or_default().0.saturating_add(1))
}
