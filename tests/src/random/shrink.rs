//! Cuts a failing program down while it still fails.
//!
//! Starting the tools costs more than a program does, so all cuts of one grain are tried in one
//! batch. A second batch then finds how many of those that kept the failure can be made together.

use std::io;

use super::model::{Action, Block, Class, Expression, Jump, Linkage, Local, Op, Program, Type};

/// The most programs that are tried at once.
const MAX_TRIALS: usize = 120;

#[derive(Clone, Copy, PartialEq)]
enum Grain {
    Methods,
    Statements,
    Expressions,
}

/// Nodes of a grain are numbered parents first, so a cut changes no number below its own.
#[derive(Clone, Copy)]
struct Cut {
    node: usize,
    /// 0 drops the node or makes it zero. Any other puts a child in its place, counting from 1.
    choice: usize,
}

/// `failing` says which of some programs fail, by their indices in order.
pub(super) fn shrink(
    mut program: Program,
    mut failing: impl FnMut(&[Program]) -> io::Result<Vec<usize>>,
) -> io::Result<Program> {
    let mut attempt = |program: &Program, grain, trials: Vec<&[Cut]>| {
        let cut = |(cuts, number)| Program { number, ..program.cut(grain, cuts) };
        failing(&trials.into_iter().zip(0..).map(cut).collect::<Vec<_>>())
    };
    loop {
        let before = program.clone();
        for grain in [Grain::Methods, Grain::Statements, Grain::Methods, Grain::Expressions] {
            let cuts = program.clone().walk(grain, &[]);
            // From the end, so that the numbers in the chunks still to come stay right.
            for cuts in cuts.rchunks(MAX_TRIALS) {
                let kept = attempt(&program, grain, cuts.chunks(1).collect())?;
                let mut kept: Vec<_> = kept.into_iter().map(|index| cuts[index]).collect();
                kept.dedup_by_key(|cut| cut.node);
                if !kept.is_empty() {
                    let prefixes = (1..=kept.len()).map(|length| &kept[..length]).collect();
                    let length =
                        attempt(&program, grain, prefixes)?.last().map_or(0, |last| last + 1);
                    program = program.cut(grain, &kept[..length]);
                }
            }
            // The finer grains have many more cuts to try, so they wait until this one is done.
            if grain != Grain::Methods && program != before {
                break;
            }
        }
        if program == before {
            return Ok(program);
        }
    }
}

impl Program {
    fn cut(&self, grain: Grain, cuts: &[Cut]) -> Self {
        let mut program = self.clone();
        program.walk(grain, cuts);
        program
    }

    /// Makes some cuts, and returns all that there were to make.
    fn walk(&mut self, grain: Grain, wanted: &[Cut]) -> Vec<Cut> {
        let mut walk = Walk { grain, wanted, possible: Vec::new(), nodes: 0, called: Vec::new() };
        for method in &mut self.methods {
            walk.block(&mut method.body);
            walk.expression(&mut method.result);
        }
        if grain == Grain::Methods {
            self.methods.retain_mut(|method| {
                let is_entry = self.routines[method.routine].linkage == Linkage::Entry;
                let is_called = is_entry || walk.called.contains(&method.routine);
                let may_go = method.class != Class::A || !is_called;
                let choice = walk.choose(grain, (may_go || !method.body.is_empty()).then_some(0));
                if choice.is_some() {
                    method.body.clear();
                }
                choice.is_none() || !may_go
            });
        }
        walk.possible
    }
}

struct Walk<'a> {
    grain: Grain,
    wanted: &'a [Cut],
    possible: Vec<Cut>,
    nodes: usize,
    called: Vec<usize>,
}

impl Walk<'_> {
    /// Numbers a node that can be cut in these ways, and says if one is wanted.
    fn choose(&mut self, grain: Grain, choices: impl IntoIterator<Item = usize>) -> Option<usize> {
        if grain != self.grain {
            return None;
        }
        let (node, first) = (self.nodes, self.possible.len());
        self.nodes += 1;
        self.possible.extend(choices.into_iter().map(|choice| Cut { node, choice }));
        let wanted = self.wanted.iter().find(|cut| cut.node == node)?.choice;
        self.possible[first..].iter().any(|cut| cut.choice == wanted).then_some(wanted)
    }

    fn block(&mut self, block: &mut Block) {
        for mut statement in std::mem::take(block) {
            let may_stand_alone = |&choice: &usize| match (choice.checked_sub(1), &statement.action)
            {
                (None, _) => true,
                (Some(_), Action::Loop(shape)) => !jumps_to(&statement.blocks[0], shape.counter),
                (Some(child), _) => !statement.blocks[child].is_empty(),
            };
            let choices = (0..=statement.blocks.len()).filter(may_stand_alone);
            let choice = self.choose(Grain::Statements, choices);
            statement.operands.iter_mut().for_each(|operand| self.expression(operand));
            statement.blocks.iter_mut().for_each(|block| self.block(block));
            match choice {
                None => block.push(statement),
                Some(0) => {}
                Some(child) => block.append(&mut statement.blocks[child - 1]),
            }
        }
    }

    fn expression(&mut self, expression: &mut Expression) {
        let Expression { ty, op, operands } = expression;
        if let Op::Call(routine, _) = *op {
            self.called.push(routine);
        }
        let is_possible = |&choice: &usize| match choice.checked_sub(1) {
            None => *ty != Type::Void && *op != Op::Constant(0),
            Some(child) => operands[child].ty == *ty,
        };
        let choice = self.choose(Grain::Expressions, (0..=operands.len()).filter(is_possible));
        match (*op, &mut operands[..]) {
            // The limit on its length stays.
            (Op::NewArray(_), [limited]) => {
                limited.operands.iter_mut().for_each(|length| self.expression(length))
            }
            (_, operands) => operands.iter_mut().for_each(|operand| self.expression(operand)),
        }
        match choice {
            None => {}
            Some(0) => *expression = Expression::constant(*ty, 0),
            Some(child) => *expression = operands.swap_remove(child - 1),
        }
    }
}

fn jumps_to(block: &Block, counter: Local) -> bool {
    block.iter().any(|statement| {
        matches!(statement.action, Action::Jump(Jump::Break(to) | Jump::Continue(to)) if to == counter)
            || statement.blocks.iter().any(|block| jumps_to(block, counter))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_only_what_the_failure_needs() {
        let fails = |program: &Program| program.java().contains("synchronized");
        let program = (0..).map(Program::generate).find(fails).unwrap();
        let failing = |programs: &[Program]| {
            Ok((0..programs.len()).filter(|&index| fails(&programs[index])).collect())
        };
        let shrunk = shrink(program, failing).unwrap();
        let statements: Vec<_> = shrunk.methods.iter().flat_map(|method| &method.body).collect();
        assert_eq!(statements.len(), 1, "{}", shrunk.java());
        assert_eq!(statements[0].action, Action::Synchronized);
        assert_eq!(statements[0].blocks, [[]]);
    }
}
