//! The rarer operations, such as division and the intrinsics, as little functions that the
//! optimising tier makes. A method calls its own copy of each.
//!
//! So their corners are written once, and a machine need supply only common instructions.

use oatmill_ir::{
    Arena, ArenaVec, Block, Constant, Form, Function, Instruction, Op, Position, Terminator,
};
use oatmill_model::{ClassName, Kind, MethodRef, MethodType, Mutf8, transcribe};
use rustc_hash::FxHashMap;

use super::Generator;
use super::calls::Callee;
use super::values::{Home, Word};
use crate::Error;
use crate::machine::{Assembler, Label};
use crate::optimizing::{Leaf, Optimizer};
use crate::stages::{self, STENCILS};

/// At this many, all are forgotten. Each constant divisor has its own.
const MAX_KEPT: usize = 1 << 12;

/// All that a stencil's code depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Shape<'a> {
    op: Op<'a>,
    params: &'a [Kind],
    /// An argument after those.
    constant: Option<Constant>,
    result: Option<Kind>,
}

/// The stencils that one worker has made.
#[derive(Default)]
pub(crate) struct Stencils {
    known: FxHashMap<Box<[u8]>, Leaf>,
    key: Vec<u8>,
}

impl Stencils {
    /// Appends each of `shapes` at its label, and returns the alignment that they need.
    pub(super) fn embed<'a>(
        &mut self,
        arena: &'a Arena,
        shapes: &[(Shape<'a>, Label)],
        optimizer: &mut Optimizer,
        code: &mut impl Assembler,
    ) -> Result<u32, Error> {
        let mut alignment = 1;
        for &(shape, label) in shapes {
            let _stage = stages::enter(&STENCILS);
            STENCILS.add_work(1);
            self.key.clear();
            transcribe(shape, &mut self.key);
            if !self.known.contains_key(&self.key[..]) {
                if self.known.len() == MAX_KEPT {
                    self.known.clear();
                }
                let compiled = optimizer.compile_leaf(&shape.function(arena))?;
                self.known.insert(self.key[..].into(), compiled);
            }
            let stencil = &self.known[&self.key[..]];
            code.embed(label, &stencil.code, stencil.alignment);
            alignment = alignment.max(stencil.alignment);
        }
        Ok(alignment)
    }
}

impl<'a> Shape<'a> {
    fn function(self, arena: &'a Arena) -> Function<'a> {
        let spell = |kind: Kind| ["I", "J", "F", "D", "[I"][kind as usize];
        let params = self.params.iter().copied().map(spell);
        let pieces = ["("].into_iter().chain(params).chain([")", self.result.map_or("V", spell)]);
        let descriptor = ArenaVec::from_iter_in(pieces.flat_map(str::bytes), arena);
        let ty = MethodType::parse(Mutf8(descriptor.into_bump_slice())).expect("it is well formed");
        let method = MethodRef { class: ClassName::OBJECT, name: Mutf8::plain("stencil"), ty };

        let mut function = Function::new(arena, method, true);
        function.form = Form::Ssa;
        let kinds = self.params.iter().copied().chain(self.constant.map(Constant::kind));
        let args = ArenaVec::from_iter_in(kinds.map(|kind| function.add_value(kind)), arena);
        function[Block::ENTRY].params.extend(&args[..self.params.len()]);
        if let Some(constant) = self.constant {
            let result = args.last().copied();
            function.append(Block::ENTRY, Op::Const(constant), &[], result, Position(0));
        }
        let result = self.result.map(|kind| function.add_value(kind));
        function.append(Block::ENTRY, self.op, &args, result, Position(0));
        function[Block::ENTRY].terminator = Terminator::Return(result);
        function
    }
}

impl<'a, A: Assembler> Generator<'_, 'a, A> {
    pub(super) fn call_stencil(&mut self, instruction: &Instruction<'a>) -> Option<Word> {
        let (function, &Instruction { op, mut args, .. }) = (self.function, instruction);
        let mut constant = None;
        if let (Op::Binary(_), &[_, divisor]) = (op, args)
            && let Home::Constant(bits) = self.values.whereabouts[divisor].home
        {
            let is_wide = function.kind(divisor).is_wide();
            constant =
                Some(if is_wide { Constant::Long(bits) } else { Constant::Int(bits as i32) });
            args = &args[..1];
        }
        let params = function.arena.alloc_slice_fill_iter(args.iter().map(|&it| function.kind(it)));
        let shape = Shape { op, params, constant, result: self.result_kind() };
        let label = *self.stencil_labels.entry(shape).or_insert_with(|| {
            let label = self.code.label();
            self.stencils.push((shape, label));
            label
        });
        self.call_with(Callee::Stencil(label), args)
    }
}
