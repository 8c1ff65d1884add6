//! One method's control-flow graph.

use std::hash::{Hash, Hasher};
use std::ops::{Index, IndexMut};

use oatmill_model::{Kind, MethodRef};

use crate::visits::count_visit;
use crate::{
    Arena, ArenaVec, Block, Edge, Inlined, Inst, LineStart, Op, Position, Table, Terminator, Value,
};

/// Most functions and blocks have no more instructions, and so never move as they grow.
const USUAL_SIZE: usize = 32;
const USUAL_BLOCK_SIZE: usize = 8;

/// An operation applied to values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction<'a> {
    /// What it does.
    pub op: Op<'a>,
    /// What it reads. The list is never changed in place, so that instructions can be copied.
    pub args: &'a [Value],
    /// What it assigns.
    pub result: Option<Value>,
    /// The bytecode that it came from.
    pub position: Position,
}

/// A run of instructions that is entered at the top.
#[derive(Clone, Debug, Hash)]
pub struct BlockData<'a> {
    /// The phis: each edge brings one value for each. Before SSA only the entry has any.
    pub params: ArenaVec<'a, Value>,
    /// Its instructions, in order.
    pub insts: ArenaVec<'a, Inst>,
    /// Its end.
    pub terminator: Terminator<'a>,
    /// Whether it should run rarely, and so be small and out of the way rather than fast.
    pub is_cold: bool,
}

/// What a [`Value`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// A register, which may be assigned many times but is assigned on every path to each use.
    Registers,
    /// A value that has one definition, which dominates its uses.
    Ssa,
}

/// One method's code. Index it with a [`Block`] or an [`Inst`].
#[derive(Clone, Debug)]
pub struct Function<'a> {
    /// Where it lives, and where passes keep their scratch data.
    pub arena: &'a Arena,
    /// Whose code it is.
    pub method: MethodRef<'a>,
    /// For on-stack replacement, the method whose loop it enters. It then has a name and a type of its
    /// own. Text IR has none.
    pub variant_of: Option<MethodRef<'a>>,
    /// If not, the first parameter is `this`.
    pub is_static: bool,
    /// Whether a profile says that it runs often.
    pub is_hot: bool,
    /// Whether it is bound to a class that is not [certain](crate::Program::is_certain). Baseline
    /// code tests no fact, and must then let the interpreter take over wherever it can stop.
    pub is_resumable: bool,
    /// Whether its baseline code counts how often it runs, so that the JIT can take over.
    pub is_counted: bool,
    /// Whether it is in SSA yet.
    pub form: Form,
    /// The blocks that belong to it, the entry first. `CodeLayout` chooses the final order.
    pub order: ArenaVec<'a, Block>,
    /// The calls that have been inlined, by ascending start.
    pub inlined: ArenaVec<'a, Inlined<'a>>,
    /// The source lines of its own bytecode, by ascending position. Text IR has none.
    pub lines: &'a [LineStart],
    kinds: Table<'a, Value, Kind>,
    insts: Table<'a, Inst, Instruction<'a>>,
    blocks: Table<'a, Block, BlockData<'a>>,
}

impl<'a> Function<'a> {
    /// A function over registers, with only an empty entry block that has no parameters yet.
    pub fn new(arena: &'a Arena, method: MethodRef<'a>, is_static: bool) -> Self {
        let mut function = Self {
            arena,
            method,
            variant_of: None,
            is_static,
            is_hot: false,
            is_resumable: false,
            is_counted: false,
            form: Form::Registers,
            order: ArenaVec::new_in(arena),
            inlined: ArenaVec::new_in(arena),
            lines: &[],
            kinds: Table::with_capacity(arena, USUAL_SIZE),
            insts: Table::with_capacity(arena, USUAL_SIZE),
            blocks: Table::with_capacity(arena, USUAL_SIZE / USUAL_BLOCK_SIZE),
        };
        function.add_block();
        function
    }

    /// The kinds that the entry's parameters must have.
    pub fn param_kinds(&self) -> impl Iterator<Item = Kind> + use<'a> {
        (!self.is_static)
            .then_some(Kind::Ref)
            .into_iter()
            .chain(self.method.ty.params().map(|param| param.kind()))
    }

    /// A value that nothing defines yet.
    pub fn add_value(&mut self, kind: Kind) -> Value {
        self.kinds.push(kind)
    }

    /// An empty block, last in the order.
    pub fn add_block(&mut self) -> Block {
        let block = self.blocks.push(BlockData {
            params: ArenaVec::new_in(self.arena),
            insts: ArenaVec::with_capacity_in(USUAL_BLOCK_SIZE, self.arena),
            terminator: Terminator::Unreachable,
            is_cold: false,
        });
        self.order.push(block);
        block
    }

    /// An instruction that no block holds yet.
    pub fn add_inst(
        &mut self,
        op: Op<'a>,
        args: &[Value],
        result: Option<Value>,
        position: Position,
    ) -> Inst {
        let args = self.arena.alloc_slice_copy(args);
        self.insts.push(Instruction { op, args, result, position })
    }

    /// A new instruction at the end of `block`.
    pub fn append(
        &mut self,
        block: Block,
        op: Op<'a>,
        args: &[Value],
        result: Option<Value>,
        position: Position,
    ) -> Inst {
        let inst = self.add_inst(op, args, result, position);
        self[block].insts.push(inst);
        inst
    }

    /// The kind of a value.
    #[inline]
    pub fn kind(&self, value: Value) -> Kind {
        self.kinds[value]
    }

    /// A table with `row` for every value made so far.
    pub fn per_value<T: Clone>(&self, row: T) -> Table<'a, Value, T> {
        Table::filled(self.arena, self.kinds.len(), row)
    }

    /// A table with `row` for every instruction made so far.
    pub fn per_inst<T: Clone>(&self, row: T) -> Table<'a, Inst, T> {
        Table::filled(self.arena, self.insts.len(), row)
    }

    /// A table with `row` for every block made so far.
    pub fn per_block<T: Clone>(&self, row: T) -> Table<'a, Block, T> {
        Table::filled(self.arena, self.blocks.len(), row)
    }

    /// How many values have been made, in use or not.
    pub fn value_count(&self) -> usize {
        self.kinds.len()
    }

    /// How many instructions have been made, in use or not.
    pub fn inst_count(&self) -> usize {
        self.insts.len()
    }

    /// How many of its instructions have such an operation. This is no [visit](crate::visits).
    pub fn count(&self, is_counted: impl Fn(&Op<'a>) -> bool) -> usize {
        let of_block = |&block: &Block| {
            self.blocks[block]
                .insts
                .iter()
                .filter(|&&inst| is_counted(&self.insts[inst].op))
                .count()
        };
        self.order.iter().map(of_block).sum()
    }

    /// The number of instructions and terminators in the function.
    pub fn size(&self) -> usize {
        self.order.iter().map(|&block| self[block].insts.len() + 1).sum()
    }

    /// The instructions of one block, in order.
    pub fn instructions(&self, block: Block) -> impl DoubleEndedIterator<Item = &Instruction<'a>> {
        self[block].insts.iter().map(|&inst| &self[inst])
    }

    /// Turns an instruction into a `Nop`, which [`Self::sweep`] drops.
    pub fn remove(&mut self, inst: Inst) {
        self[inst] = Instruction { op: Op::Nop, args: &[], result: None, ..self[inst] };
    }

    /// Replaces every use of every value.
    pub fn map_uses(&mut self, mut map: impl FnMut(Value) -> Value) {
        let arena = self.arena;
        for &block in &self.order {
            let data = &mut self.blocks[block];
            for &inst in &data.insts {
                self.insts[inst].args = map_list(arena, self.insts[inst].args, &mut map);
            }
            data.terminator.args_mut().iter_mut().for_each(|arg| *arg = map(*arg));
            data.terminator.map_edges(arena, |edge| Edge {
                args: map_list(arena, edge.args, &mut map),
                ..edge
            });
        }
    }

    /// Tidies up after a pass: drops each `Nop`, the handler edge of an instruction that can no
    /// longer throw, and the blocks that can no longer be reached.
    pub fn sweep(&mut self) {
        let mut reached = self.per_block(false);
        let mut pending = ArenaVec::from_iter_in([Block::ENTRY], self.arena);
        reached[Block::ENTRY] = true;
        while let Some(block) = pending.pop() {
            let data = &mut self.blocks[block];
            retain(&mut data.insts, |inst| !matches!(self.insts[inst].op, Op::Nop));
            if let Terminator::Try { inst, normal, .. } = data.terminator
                && !self.insts[inst].op.can_throw()
            {
                data.terminator = Terminator::Goto(normal);
            }
            pending.extend(
                data.terminator
                    .successors()
                    .filter(|&next| !std::mem::replace(&mut reached[next], true)),
            );
        }
        retain(&mut self.order, |block| reached[block]);
    }
}

/// By content, and by all of it: code is reused while the hash of what it was made from stands.
impl Hash for Function<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self {
            arena: _,
            method,
            variant_of: _,
            is_static,
            is_hot,
            is_resumable,
            is_counted,
            form,
            order,
            inlined,
            lines,
            kinds,
            insts,
            blocks,
        } = self;
        (method, [is_static, is_hot, is_resumable, is_counted], form, order, kinds, insts, blocks)
            .hash(state);
        (inlined.len(), lines.len()).hash(state);
        inlined
            .iter()
            .for_each(|Inlined { start, method, call }| (start, method, call).hash(state));
        lines.iter().for_each(|LineStart { position, line }| (position, line).hash(state));
    }
}

/// The vector's own `retain` is several times slower, and this runs after every pass.
fn retain<T: Copy>(items: &mut ArenaVec<'_, T>, mut keeps: impl FnMut(T) -> bool) {
    let mut length = 0;
    for index in 0..items.len() {
        items[length] = items[index];
        length += usize::from(keeps(items[index]));
    }
    items.truncate(length);
}

/// Maps a list, and copies it only if something changes.
fn map_list<'a>(
    arena: &'a Arena,
    list: &'a [Value],
    map: &mut impl FnMut(Value) -> Value,
) -> &'a [Value] {
    let mut copy: Option<&mut [Value]> = None;
    for (index, &old) in list.iter().enumerate() {
        let new = map(old);
        if new != old {
            copy.get_or_insert_with(|| arena.alloc_slice_copy(list))[index] = new;
        }
    }
    copy.map_or(list, |copy| copy)
}

macro_rules! index_by {
    ($key:ty, $table:ident, $row:ident) => {
        impl<'a> Index<$key> for Function<'a> {
            type Output = $row<'a>;

            #[inline]
            fn index(&self, key: $key) -> &Self::Output {
                count_visit();
                &self.$table[key]
            }
        }

        impl IndexMut<$key> for Function<'_> {
            #[inline]
            fn index_mut(&mut self, key: $key) -> &mut Self::Output {
                count_visit();
                &mut self.$table[key]
            }
        }
    };
}

index_by!(Block, blocks, BlockData);
index_by!(Inst, insts, Instruction);
