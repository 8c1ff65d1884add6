//! Reads functions. A name may be used above the line that declares it, so a body is read twice:
//! first the start of each line, which declares blocks and values, and then the rest.

use oatmill_model::{Kind, MethodType};

use super::scanner::{Parsed, Scanner};
use crate::{
    Arena, ArenaMap, ArenaVec, Block, Case, Edge, Form, Function, Inlined, Opcode, Position,
    Terminator, Value, arena_map,
};

/// Why text is not IR.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    /// The line, counted from 1.
    pub line: usize,
    /// What is wrong with it.
    pub message: String,
}

/// Reads every function in `text`. They are well spelled, but it takes [`crate::verify`] to show
/// that they make sense.
pub fn parse<'a>(arena: &'a Arena, text: &str) -> Result<Vec<Function<'a>>, ParseError> {
    let mut lines = Scanner::lines(text);
    let mut functions = Vec::new();
    while let Some(header) = lines.next() {
        functions.push(Parser::new(arena, header)?.body(header, &mut lines)?);
    }
    Ok(functions)
}

/// A line whose start has been read.
enum Line<'t> {
    Label(Block, Scanner<'t>),
    Statement(Option<Value>, Scanner<'t>),
}

struct Parser<'a, 't> {
    function: Function<'a>,
    values: ArenaMap<'a, &'t str, Value>,
    blocks: ArenaMap<'a, &'t str, Block>,
}

impl<'a, 't> Parser<'a, 't> {
    fn new(arena: &'a Arena, mut header: Scanner<'t>) -> Parsed<Self> {
        header.expect("function")?;
        let mut function = Function::new(arena, header.symbol(arena)?, header.eat("static"));
        if header.eat("ssa") {
            function.form = Form::Ssa;
        }
        function.is_hot = header.eat("hot");
        function.is_resumable = header.eat("resumable");
        function.is_counted = header.eat("counted");
        header.expect("{")?;
        header.finish()?;
        Ok(Self { function, values: arena_map(arena), blocks: arena_map(arena) })
    }

    fn body(
        mut self,
        header: Scanner<'t>,
        lines: &mut impl Iterator<Item = Scanner<'t>>,
    ) -> Parsed<Function<'a>> {
        let mut declared = Vec::new();
        let closing = loop {
            let mut line = lines.next().ok_or_else(|| header.error("this `{` is never closed"))?;
            if line.eat("}") {
                break line;
            }
            let mut rest = line;
            if declared.is_empty()
                && rest.eat("inlined")
                && let Ok(start) = rest.number()
            {
                let (start, method) = (Position(start), rest.symbol(self.function.arena)?);
                self.function.inlined.push(Inlined { start, method, call: position(&mut rest)? });
                rest.finish()?;
            } else {
                declared.push(self.declare(line)?);
            }
        };
        closing.finish()?;
        if self.blocks.is_empty() {
            return Err(header.error("a function needs a block, which starts with a label"));
        }

        let unended = |line: Scanner<'_>| line.error("the block above has no terminator");
        let mut open_block = None;
        for line in declared {
            match (line, open_block) {
                (Line::Label(block, _), None) => open_block = Some(block),
                (Line::Label(_, line), Some(_)) => return Err(unended(line)),
                (Line::Statement(_, line), None) => return Err(line.expected("a block's label")),
                (Line::Statement(result, mut line), Some(block)) => {
                    if result.is_none()
                        && let Some(terminator) = self.terminator(block, &mut line)?
                    {
                        self.function[block].terminator = terminator;
                        open_block = None;
                    } else {
                        self.instruction(block, result, &mut line)?;
                    }
                    line.finish()?;
                }
            }
        }
        if open_block.is_some() { Err(unended(closing)) } else { Ok(self.function) }
    }

    fn declare(&mut self, whole: Scanner<'t>) -> Parsed<Line<'t>> {
        let mut line = whole;
        let name = line.word("a label or an instruction", Some)?;
        let mut ahead = line;
        let has_colon = ahead.eat(":");
        // A descriptor starts as a label's parameters do.
        let is_call = [Opcode::CallDynamic, Opcode::CallRecord].map(Opcode::name).contains(&name)
            && { ahead }.symbol::<MethodType<'_>>(self.function.arena).is_ok();
        if ahead.eat("=") || has_colon && !ahead.is_done() {
            let result = self.declare_value(name, &mut line)?;
            line.expect("=")?;
            Ok(Line::Statement(Some(result), line))
        } else if has_colon || !is_call && ahead.eat("(") || ahead.eat("cold") && ahead.eat(":") {
            Ok(Line::Label(self.declare_block(name, line)?, whole))
        } else {
            Ok(Line::Statement(None, whole))
        }
    }

    fn declare_block(&mut self, name: &'t str, mut line: Scanner<'t>) -> Parsed<Block> {
        let block = if self.blocks.is_empty() { Block::ENTRY } else { self.function.add_block() };
        if self.blocks.insert(name, block).is_some() {
            return Err(line.error(format!("there is already a block {name}")));
        }
        if line.eat("(") {
            line.list(")", |line| {
                let param = self.declare_value(line.word("a parameter", Some)?, line)?;
                self.function[block].params.push(param);
                Ok(())
            })?;
        }
        self.function[block].is_cold = line.eat("cold");
        line.expect(":")?;
        line.finish()?;
        Ok(block)
    }

    /// Reads the `:kind` after a name, which a register needs only the first time.
    fn declare_value(&mut self, name: &'t str, line: &mut Scanner<'t>) -> Parsed<Value> {
        let kind =
            line.eat(":").then(|| line.one_of("a kind such as `int`", &Kind::ALL, Kind::name));
        match (self.values.get(name).copied(), kind.transpose()?) {
            (Some(value), Some(kind)) if self.function.kind(value) != kind => {
                Err(line.error(format!("{name} is already of kind {}", self.function.kind(value))))
            }
            (Some(value), _) => Ok(value),
            (None, Some(kind)) => {
                Ok(*self.values.entry(name).or_insert(self.function.add_value(kind)))
            }
            (None, None) => Err(line.error(format!("{name} needs a kind, as in `{name}:int`"))),
        }
    }

    fn instruction(
        &mut self,
        block: Block,
        result: Option<Value>,
        line: &mut Scanner<'t>,
    ) -> Parsed<()> {
        let op = line.op(self.function.arena, result.map(|value| self.function.kind(value)))?;
        let mut args = ArenaVec::new_in(self.function.arena);
        let mut ahead = *line;
        let mut has_more = ahead.word_if(Some).is_some();
        while has_more {
            args.push(self.value(line)?);
            has_more = line.eat(",");
        }
        self.function.append(block, op, &args, result, position(line)?);
        Ok(())
    }

    fn terminator(&self, block: Block, line: &mut Scanner<'t>) -> Parsed<Option<Terminator<'a>>> {
        Ok(Some(if line.eat("goto") {
            Terminator::Goto(self.edge(line)?)
        } else if line.eat("branch") {
            let condition = line.condition()?;
            let left = self.value(line)?;
            line.expect(",")?;
            let args = [left, self.value(line)?];
            let mut if_true = self.edge_after("then", line)?;
            let mut if_false = self.edge_after("else", line)?;
            if line.eat("counts") {
                if_true.count = line.number()?;
                line.expect(",")?;
                if_false.count = line.number()?;
            }
            Terminator::Branch { condition, args, if_true, if_false }
        } else if line.eat("switch") {
            let value = self.value(line)?;
            let mut cases = ArenaVec::new_in(self.function.arena);
            line.expect("[")?;
            line.list("]", |line| {
                cases.push(Case { key: line.number()?, edge: self.edge_after(":", line)? });
                Ok(())
            })?;
            let default = self.edge_after("else", line)?;
            Terminator::Switch { value, cases: cases.into_bump_slice(), default }
        } else if line.eat("try") {
            let last = self.function[block].insts.last();
            let inst = *last.ok_or_else(|| line.error("`try` needs an instruction above it"))?;
            Terminator::Try {
                inst,
                normal: self.edge(line)?,
                handler: self.edge_after("catch", line)?,
            }
        } else if line.eat("return") {
            Terminator::Return((!line.is_done()).then(|| self.value(line)).transpose()?)
        } else if line.eat("throw") {
            Terminator::Throw { exception: self.value(line)?, position: position(line)? }
        } else if line.eat("unreachable") {
            Terminator::Unreachable
        } else {
            return Ok(None);
        }))
    }

    fn value(&self, line: &mut Scanner<'t>) -> Parsed<Value> {
        let name = line.word("a value", Some)?;
        self.values.get(name).copied().ok_or_else(|| line.error(format!("nothing defines {name}")))
    }

    fn edge(&self, line: &mut Scanner<'t>) -> Parsed<Edge<'a>> {
        let name = line.word("a block", Some)?;
        let target = self.blocks.get(name);
        let target = *target.ok_or_else(|| line.error(format!("there is no block {name}")))?;
        let mut args = ArenaVec::new_in(self.function.arena);
        if line.eat("(") {
            line.list(")", |line| self.value(line).map(|arg| args.push(arg)))?;
        }
        Ok(Edge::new(target, args.into_bump_slice()))
    }

    fn edge_after(&self, token: &str, line: &mut Scanner<'t>) -> Parsed<Edge<'a>> {
        line.expect(token)?;
        self.edge(line)
    }
}

fn position(line: &mut Scanner<'_>) -> Parsed<Position> {
    let sum = |word: &str| {
        word.split('+').try_fold(0_u32, |sum, term| sum.checked_add(term.parse().ok()?))
    };
    Ok(Position(if line.eat("@") { line.word("a number", sum)? } else { 0 }))
}
