//! Control flow as smali.

use super::{Label, Register, Writer, put};
use crate::random::model::{
    Action, Block, Case, Expression, Jump, Local, Loop, MACHINE_STEPS, Statement, Type,
};

/// What must be done on every way out of a block.
#[derive(Clone, Copy)]
pub(super) enum Cleanup<'a> {
    Finally(&'a Block),
    Unlock(Register),
}

/// A statement around the code being written.
#[derive(Clone, Copy)]
pub(super) enum Scope<'a> {
    Loop { counter: Local, next: Label, end: Label },
    Catch { class: &'static str, handler: Label },
    Protected { cleanup: Cleanup<'a>, handler: Label },
}

impl<'a> Writer<'a> {
    pub(super) fn block(&mut self, block: &'a Block) {
        for statement in block {
            let free = self.free;
            self.statement(statement);
            self.free = free;
        }
    }

    fn statement(&mut self, Statement { action, operands, blocks }: &'a Statement) {
        match action {
            Action::Store(place) => self.store(*place, operands),
            Action::Call => drop(self.value(&operands[0])),
            Action::If => self.either(
                &operands[0],
                |writer| writer.block(&blocks[0]),
                |writer| writer.block(&blocks[1]),
            ),
            Action::Jump(jump) => self.jump(*jump, operands),
            Action::Switch(cases) => self.switch(cases, &operands[0], blocks),
            Action::Loop(shape) => self.counted_loop(shape, &operands[0], &blocks[0]),
            Action::Machine { fuel, edges } => self.machine(*fuel, edges, operands, blocks),
            Action::Catch(class) => {
                let (handler, end) = (self.label(), self.label());
                self.within(Scope::Catch { class, handler }, &blocks[0]);
                put!(self, "goto/16 {end}\n{handler}");
                self.block(&blocks[1]);
                put!(self, "{end}");
            }
            Action::Finally => self.protect(&blocks[0], Cleanup::Finally(&blocks[1])),
            Action::Synchronized => {
                let lock = self.temporary(Type::Object);
                self.compute(lock, &operands[0]);
                put!(self, "monitor-enter {lock}");
                self.protect(&blocks[0], Cleanup::Unlock(lock));
            }
        }
    }

    pub(super) fn either(
        &mut self,
        condition: &Expression,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let (second, end) = (self.label(), self.label());
        self.branch(condition, false, second);
        then(self);
        put!(self, "goto/16 {end}\n{second}");
        otherwise(self);
        put!(self, "{end}");
    }

    fn switch(&mut self, cases: &[Case], value: &Expression, blocks: &'a [Block]) {
        let (table, default, end) = (self.label(), self.label(), self.label());
        let labels: Vec<_> = cases.iter().map(|_| self.label()).collect();
        let is_packed = cases.windows(2).all(|pair| pair[0].key + 1 == pair[1].key);
        let kind = if is_packed { "packed-switch" } else { "sparse-switch" };
        let first = if is_packed { format!("{:#x}", cases[0].key) } else { String::new() };
        self.payloads += &format!("{table}\n.{kind} {first}\n");
        for (case, label) in cases.iter().zip(&labels) {
            let key = if is_packed { String::new() } else { format!("{:#x} -> ", case.key) };
            self.payloads += &format!("{key}{label}\n");
        }
        self.payloads += &format!(".end {kind}\n");

        put!(self, "{kind} {}, {table}\ngoto/16 {default}", self.value(value));
        for ((case, label), block) in cases.iter().zip(labels).zip(blocks) {
            put!(self, "{label}");
            self.block(block);
            if !case.falls_through {
                put!(self, "goto/16 {end}");
            }
        }
        put!(self, "{default}");
        self.block(&blocks[cases.len()]);
        put!(self, "{end}");
    }

    fn counted_loop(&mut self, shape: &Loop, condition: &Expression, body: &'a Block) {
        let (top, next, end) = (self.label(), self.label(), self.label());
        let test = shape.count().is(shape.comparison(), shape.to.value()).and(condition.clone());
        let counter = self.local(shape.counter);
        self.compute(counter, &shape.from.value());
        put!(self, "{top}");
        if !shape.tests_last {
            self.branch(&test, false, end);
        }
        self.within(Scope::Loop { counter: shape.counter, next, end }, body);
        put!(self, "{next}");
        self.compute(counter, &shape.count().plus(shape.step));
        match shape.tests_last {
            true => self.branch(&test, true, top),
            false => put!(self, "goto/16 {top}"),
        }
        put!(self, "{end}");
    }

    fn machine(
        &mut self,
        fuel: Local,
        edges: &[[usize; 2]],
        conditions: &[Expression],
        blocks: &'a [Block],
    ) {
        let labels: Vec<_> = (0..=blocks.len()).map(|_| self.label()).collect();
        let (fuel, end) = (self.local(fuel), labels[blocks.len()]);
        self.constant(fuel, MACHINE_STEPS.into());
        for (state, (condition, &[then, otherwise])) in conditions.iter().zip(edges).enumerate() {
            self.branch(condition, true, labels[then]);
            put!(self, "goto/16 {}\n{}", labels[otherwise], labels[state]);
            if let Some(block) = blocks.get(state) {
                put!(self, "if-lez {fuel}, {end}\nadd-int/lit8 {fuel}, {fuel}, -1");
                self.block(block);
            }
        }
    }

    fn jump(&mut self, jump: Jump, operands: &[Expression]) {
        let past = self.label();
        self.branch(&operands[0], false, past);
        match jump {
            Jump::Return => self.leave_with(&operands[1]),
            Jump::Throw(class) => {
                put!(self, "throw {}", self.construct(&format!("Ljava/lang/{class};")))
            }
            Jump::Break(wanted) | Jump::Continue(wanted) => {
                let target = |(depth, scope): (usize, &Scope<'_>)| match *scope {
                    Scope::Loop { counter, next, end } if counter == wanted => {
                        Some((depth, if jump == Jump::Break(counter) { end } else { next }))
                    }
                    _ => None,
                };
                let (depth, target) =
                    self.scopes.iter().enumerate().find_map(target).expect("a jump is in its loop");
                self.leave(depth, &format!("goto/16 {target}"));
            }
        }
        put!(self, "{past}");
    }

    pub(super) fn leave_with(&mut self, result: &Expression) {
        if result.ty == Type::Void {
            return self.leave(0, "return-void");
        }
        // A cleanup may assign a local that is being returned.
        let register = self.temporary(result.ty);
        self.compute(register, result);
        self.leave(0, &format!("return{} {register}", result.ty.suffix()));
    }

    /// Cleans up for all scopes but the outermost `depth`, each outside its own, and then jumps.
    fn leave(&mut self, depth: usize, jump: &str) {
        let scopes = self.scopes.clone();
        while self.scopes.len() > depth {
            self.end_range();
            if let Some(Scope::Protected { cleanup, .. }) = self.scopes.pop() {
                self.clean_up(cleanup);
            }
        }
        put!(self, "{jump}");
        self.end_range();
        self.scopes = scopes;
    }

    fn protect(&mut self, body: &'a Block, cleanup: Cleanup<'a>) {
        let (handler, end, exception) = (self.label(), self.label(), self.temporary(Type::Object));
        self.within(Scope::Protected { cleanup, handler }, body);
        self.clean_up(cleanup);
        put!(self, "goto/16 {end}\n{handler}\nmove-exception {exception}");
        self.clean_up(cleanup);
        put!(self, "throw {exception}\n{end}");
    }

    fn clean_up(&mut self, cleanup: Cleanup<'a>) {
        match cleanup {
            Cleanup::Finally(block) => self.block(block),
            Cleanup::Unlock(lock) => put!(self, "monitor-exit {lock}"),
        }
    }

    fn within(&mut self, scope: Scope<'a>, body: &'a Block) {
        self.end_range();
        self.scopes.push(scope);
        self.block(body);
        self.end_range();
        self.scopes.pop();
    }

    /// Gives the code since the last change of scopes its handlers. DEX has no nested ranges.
    fn end_range(&mut self) {
        let ((start, length), end) = (self.range, self.label());
        let has_code = self.code[length..].lines().any(|line| !line.starts_with(':'));
        put!(self, "{end}");
        let mut caught = Vec::new();
        for scope in self.scopes.clone().into_iter().rev().filter(|_| has_code) {
            match scope {
                Scope::Catch { class, handler } if !caught.contains(&class) => {
                    caught.push(class);
                    put!(self, ".catch Ljava/lang/{class}; {{{start} .. {end}}} {handler}");
                }
                Scope::Protected { handler, .. } => {
                    put!(self, ".catchall {{{start} .. {end}}} {handler}");
                    break;
                }
                _ => {}
            }
        }
        self.range = (end, self.code.len());
    }
}
