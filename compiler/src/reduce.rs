//! Shrinks text IR while it keeps some property, for `oatmill reduce`.
//!
//! Each kind of edit is tried at all of its sites at once, then at each half of them, and so on
//! down to single ones, as in delta debugging. Only valid IR is ever offered.

use std::ops::Range;

use oatmill_ir::{
    Arena, Block, Constant, Edge, Form, Function, Instruction, Op, Position, Terminator,
};
use oatmill_model::Unresolving;

use crate::fault::contain;
use crate::text::read;
use crate::{Error, Pass};

/// Makes an edit at each site for which `is_chosen` says so. That counts the sites, too.
type Edit = fn(&mut Vec<Function<'_>>, is_chosen: &mut dyn FnMut() -> bool);

/// The boldest first.
const EDITS: [Edit; 8] = [
    |functions, is_chosen| functions.retain(|_| !is_chosen()),
    |functions, is_chosen| keep_one_edge(functions, is_chosen, |edges| edges.first()),
    |functions, is_chosen| keep_one_edge(functions, is_chosen, |edges| edges.last()),
    return_early,
    drop_instructions,
    drop_phis,
    tidy,
    drop_positions,
];

/// The smallest text that it finds and that `is_kept` accepts. That is taken to accept `text`.
pub fn reduce<E: From<Error>>(
    text: &str,
    mut is_kept: impl FnMut(&str) -> Result<bool, E>,
) -> Result<String, E> {
    let mut best = Candidate::of(&read(&Arena::new(), text)?);
    loop {
        let weight = best.weight;
        for edit in EDITS {
            let mut width = best.edited(edit, 0..0).1;
            while width > 0 {
                let mut start = 0;
                while let (candidate, sites) = best.edited(edit, start..start + width)
                    && start < sites
                {
                    match candidate.filter(|it| it.weight < best.weight) {
                        Some(candidate) if is_kept(&candidate.text)? => best = candidate,
                        _ => start += width,
                    }
                }
                width = if width == 1 { 0 } else { width.div_ceil(2) };
            }
        }
        if best.weight == weight {
            return Ok(best.text);
        }
    }
}

struct Candidate {
    text: String,
    /// It must fall with each step, and so the search ends.
    weight: (usize, usize),
}

impl Candidate {
    fn of(functions: &[Function<'_>]) -> Self {
        let text = Vec::from_iter(functions.iter().map(Function::to_string)).join("\n");
        let of_block = |function: &Function<'_>, block: Block| {
            let of_op = |it: &Instruction<'_>| if matches!(it.op, Op::Const(_)) { 1 } else { 3 };
            let (data, insts) = (&function[block], function.instructions(block));
            3 + 2 * (data.params.len() + data.terminator.edges().count())
                + insts.map(of_op).sum::<usize>()
        };
        let blocks = functions.iter().flat_map(|it| it.order.iter().map(move |&block| (it, block)));
        Self { weight: (blocks.map(|(it, block)| of_block(it, block)).sum(), text.len()), text }
    }

    /// What an edit at these sites gives, if that is valid, and how many sites there are.
    fn edited(&self, edit: Edit, chosen: Range<usize>) -> (Option<Self>, usize) {
        let (arena, mut sites) = (Arena::new(), 0);
        let edited = contain(|| {
            let mut functions = oatmill_ir::parse(&arena, &self.text).ok()?;
            edit(&mut functions, &mut || {
                sites += 1;
                chosen.contains(&(sites - 1))
            });
            functions.iter_mut().for_each(Function::sweep);
            let is_valid = functions.iter().all(|function| oatmill_ir::verify(function).is_ok());
            (is_valid && !functions.is_empty()).then(|| Self::of(&functions))
        });
        (edited.ok().flatten(), sites)
    }
}

fn each_block<'a>(functions: &mut [Function<'a>], mut visit: impl FnMut(&mut Function<'a>, Block)) {
    for function in functions {
        function.order.clone().into_iter().for_each(|block| visit(function, block));
    }
}

fn keep_one_edge<'a>(
    functions: &mut [Function<'a>],
    is_chosen: &mut dyn FnMut() -> bool,
    pick: for<'e> fn(&'e [Edge<'a>]) -> Option<&'e Edge<'a>>,
) {
    each_block(functions, |function, block| {
        let edges = Vec::from_iter(function[block].terminator.edges());
        if let Some(&edge) = pick(&edges).filter(|_| edges.len() > 1 && is_chosen()) {
            function[block].terminator = Terminator::Goto(edge);
        }
    });
}

/// Returns the block's last value of the right kind, so that what it computes stays in use.
fn return_early(functions: &mut Vec<Function<'_>>, is_chosen: &mut dyn FnMut() -> bool) {
    each_block(functions, |function, block| {
        let returns = function.order.iter().find_map(|&it| match function[it].terminator {
            Terminator::Return(result) => Some(result.map(|value| function.kind(value))),
            _ => None,
        });
        if matches!(function[block].terminator, Terminator::Return(_)) || !is_chosen() {
            return;
        }
        let last = |kind| {
            let results = function.instructions(block).filter_map(|it| it.result);
            results.rev().find(|&value| function.kind(value) == kind)
        };
        let end = match returns {
            Some(None) => Some(Terminator::Return(None)),
            kind => kind.flatten().and_then(last).map(|value| Terminator::Return(Some(value))),
        };
        function[block].terminator = end.unwrap_or(Terminator::Unreachable);
    });
}

/// A result that is still used becomes zero.
fn drop_instructions(functions: &mut Vec<Function<'_>>, is_chosen: &mut dyn FnMut() -> bool) {
    for function in functions {
        let mut is_used = function.per_value(false);
        function.map_uses(|value| {
            is_used[value] = true;
            value
        });
        each_block(std::slice::from_mut(function), |function, block| {
            for inst in function[block].insts.clone().into_iter().filter(|_| is_chosen()) {
                match function[inst].result.filter(|&result| is_used[result]) {
                    Some(result) => {
                        let op = Op::Const(Constant::zero(function.kind(result)));
                        function[inst] = Instruction { op, args: &[], ..function[inst] };
                    }
                    None => function.remove(inst),
                }
            }
        });
    }
}

/// Each becomes zero.
fn drop_phis(functions: &mut Vec<Function<'_>>, is_chosen: &mut dyn FnMut() -> bool) {
    each_block(functions, |function, block| {
        let count = if block == Block::ENTRY { 0 } else { function[block].params.len() };
        for index in (0..count).rev().filter(|_| is_chosen()) {
            let (arena, phi) = (function.arena, function[block].params.remove(index));
            let zero = Op::Const(Constant::zero(function.kind(phi)));
            let inst = function.add_inst(zero, &[], Some(phi), Position::default());
            function[Block::ENTRY].insts.insert(0, inst);
            for source in function.order.clone() {
                function[source].terminator.map_edges(arena, |edge| {
                    let mut args = edge.args.to_vec();
                    (edge.target == block).then(|| args.remove(index));
                    Edge { args: arena.alloc_slice_copy(&args), ..edge }
                });
            }
        }
    });
}

/// Joins blocks and removes dead code, with the passes that do. Either may be the one at fault.
fn tidy(functions: &mut Vec<Function<'_>>, is_chosen: &mut dyn FnMut() -> bool) {
    let passes = ["JumpThreading", "BBOpt"].map(|name| name.parse().ok().and_then(Pass::function));
    for function in functions.iter_mut().filter(|function| function.form == Form::Ssa) {
        let chosen = passes.into_iter().flatten().filter(|_| is_chosen());
        chosen.for_each(|run| run(function, &Unresolving));
    }
}

fn drop_positions(functions: &mut Vec<Function<'_>>, is_chosen: &mut dyn FnMut() -> bool) {
    for function in functions.iter_mut().filter(|_| is_chosen()) {
        function.inlined.clear();
        for inst in function.per_inst(()).keys() {
            function[inst].position = Position::default();
        }
        each_block(std::slice::from_mut(function), |function, block| {
            if let Terminator::Throw { position, .. } = &mut function[block].terminator {
                *position = Position::default();
            }
        });
    }
}
