//! How control leaves a block.

use crate::{Arena, Block, Condition, Inst, Position, Value};

/// A way into a block, with a value for each of its parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge<'a> {
    /// Where it leads.
    pub target: Block,
    /// Always empty before SSA.
    pub args: &'a [Value],
    /// How often a profile saw it taken. It means something only beside the other side of a
    /// `Branch`, and nothing if both are 0.
    pub count: u32,
}

impl<'a> Edge<'a> {
    /// One that no profile has counted.
    pub fn new(target: Block, args: &'a [Value]) -> Self {
        Self { target, args, count: 0 }
    }

    /// Whether it makes no difference which of the two is taken.
    pub fn does_same_as(&self, other: &Self) -> bool {
        (self.target, self.args) == (other.target, other.args)
    }
}

impl From<Block> for Edge<'_> {
    fn from(target: Block) -> Self {
        Self::new(target, &[])
    }
}

/// One key of a switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names explain the fields")]
pub struct Case<'a> {
    pub key: i32,
    pub edge: Edge<'a>,
}

/// The end of a block. Several of its edges may lead to one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Terminator<'a> {
    /// Goes on unconditionally.
    Goto(Edge<'a>),
    /// Compares two values of one kind. After `CodeLayout`, `if_false` is the side to fall into.
    Branch { condition: Condition, args: [Value; 2], if_true: Edge<'a>, if_false: Edge<'a> },
    /// Chooses by an `int`. The keys ascend.
    Switch { value: Value, cases: &'a [Case<'a>], default: Edge<'a> },
    /// Takes `handler` if `inst`, the block's last, throws; its result is then not assigned. An
    /// exception from any earlier instruction leaves the method.
    Try { inst: Inst, normal: Edge<'a>, handler: Edge<'a> },
    /// Leaves the method.
    Return(Option<Value>),
    /// Leaves the method with an exception, or with a `NullPointerException` in place of null. A
    /// throw inside a try region is a jump to the code that picks the handler.
    Throw { exception: Value, position: Position },
    /// Follows an instruction that always throws. A new block ends so until it is given its own end.
    Unreachable,
}

impl<'a> Terminator<'a> {
    /// The outgoing edges, in the order of the variant's fields.
    pub fn edges(&self) -> impl DoubleEndedIterator<Item = Edge<'a>> + Clone + use<'a> {
        let (cases, others): (&[Case<'a>], _) = match *self {
            Self::Goto(edge) => (&[], [Some(edge), None]),
            Self::Branch { if_true, if_false, .. } => (&[], [Some(if_true), Some(if_false)]),
            Self::Switch { cases, default, .. } => (cases, [Some(default), None]),
            Self::Try { normal, handler, .. } => (&[], [Some(normal), Some(handler)]),
            Self::Return(_) | Self::Throw { .. } | Self::Unreachable => (&[], [None, None]),
        };
        cases.iter().map(|case| case.edge).chain(others.into_iter().flatten())
    }

    /// The target of each edge.
    pub fn successors(&self) -> impl DoubleEndedIterator<Item = Block> + Clone + use<'a> {
        self.edges().map(|edge| edge.target)
    }

    /// Where the exceptions of the block's last instruction go.
    pub fn handler(&self) -> Option<Block> {
        if let Self::Try { handler, .. } = self { Some(handler.target) } else { None }
    }

    /// How often a profile saw it go each way, if it is a branch that was reached.
    pub fn counts(&self) -> Option<[u32; 2]> {
        let Self::Branch { if_true, if_false, .. } = self else { return None };
        Some([if_true.count, if_false.count]).filter(|&counts| counts != [0, 0])
    }

    /// Replaces each edge, in the order of [`Self::edges`].
    pub fn map_edges(&mut self, arena: &'a Arena, mut map: impl FnMut(Edge<'a>) -> Edge<'a>) {
        match self {
            Self::Goto(edge) => *edge = map(*edge),
            Self::Branch { if_true: first, if_false: second, .. }
            | Self::Try { normal: first, handler: second, .. } => {
                *first = map(*first);
                *second = map(*second);
            }
            Self::Switch { cases, default, .. } => {
                *cases = arena.alloc_slice_fill_iter(
                    cases.iter().map(|case| Case { edge: map(case.edge), ..*case }),
                );
                *default = map(*default);
            }
            Self::Return(_) | Self::Throw { .. } | Self::Unreachable => {}
        }
    }

    /// The values that it reads itself, as opposed to those on its edges.
    pub fn args(&self) -> &[Value] {
        match self {
            Self::Branch { args, .. } => args,
            Self::Switch { value, .. } | Self::Throw { exception: value, .. } => {
                std::slice::from_ref(value)
            }
            Self::Return(value) => value.as_slice(),
            Self::Goto(_) | Self::Try { .. } | Self::Unreachable => &[],
        }
    }

    /// See [`Self::args`].
    pub fn args_mut(&mut self) -> &mut [Value] {
        match self {
            Self::Branch { args, .. } => args,
            Self::Switch { value, .. } | Self::Throw { exception: value, .. } => {
                std::slice::from_mut(value)
            }
            Self::Return(value) => value.as_mut_slice(),
            Self::Goto(_) | Self::Try { .. } | Self::Unreachable => &mut [],
        }
    }

    /// Every value that it reads, on its edges too.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.args().iter().chain(self.edges().flat_map(|edge| edge.args)).copied()
    }
}
