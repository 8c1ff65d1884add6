//! The column of each pass.

use oatmill_backends::Part;
use oatmill_classpath::ClassPath;
use oatmill_ir::{Block, Function, Inst, Instruction, Position, Printer, Terminator};

use super::bytecode::{self, Inlined};
use super::column::{Column, Language, Line, Role, State, Style};
use crate::Pass;

/// What a function looked like after each pass that has run.
pub(super) struct Snapshots<'c> {
    class_path: &'c ClassPath,
    columns: Vec<Column>,
    inlined: Vec<Inlined>,
}

impl<'c> Snapshots<'c> {
    pub(super) fn new(class_path: &'c ClassPath) -> Self {
        let skipped = |pass: Pass| Column {
            state: State::Skipped,
            ..Column::new(pass.name(), Language::Ir, Vec::new())
        };
        Self { class_path, columns: Pass::all().map(skipped).collect(), inlined: Vec::new() }
    }

    pub(super) fn take(&mut self, pass: Pass, function: &Function<'_>) {
        let lines = lines(function);
        let before = self.columns.iter().rfind(|column| column.state == State::Listed);
        let is_same = before.is_some_and(|before| before.lines == lines);
        let column = &mut self.columns[Pass::all().take_while(|&other| other < pass).count()];
        (column.state, column.lines) =
            if is_same { (State::Unchanged, Vec::new()) } else { (State::Listed, lines) };
        let new = function.inlined.iter().skip(self.inlined.len());
        self.inlined.extend(new.map(|call| Inlined::new(self.class_path, call)));
    }

    pub(super) fn finish(self) -> (Vec<Column>, Vec<Inlined>) {
        (self.columns, self.inlined)
    }
}

/// The key of a part's line.
pub(super) fn key(part: Part) -> String {
    match part {
        Part::Label(block) => block.to_string(),
        Part::Inst(inst) => inst.to_string(),
        Part::Terminator(block) => format!("{block}.end"),
    }
}

fn lines(function: &Function<'_>) -> Vec<Line> {
    let writer = Writer { function, printer: Printer::verbatim(function) };
    let mut lines = Vec::new();
    for &block in &function.order {
        lines.push(writer.label(block));
        lines.extend(function[block].insts.iter().map(|&inst| writer.instruction(inst)));
        lines.push(writer.terminator(block));
    }
    lines
}

/// Takes the printer's lines apart, and moves their positions to the margin.
struct Writer<'f, 'a> {
    function: &'f Function<'a>,
    printer: Printer<'f, 'a>,
}

impl Writer<'_, '_> {
    fn label(&self, block: Block) -> Line {
        let mut line = Line::new(Role::Label, key(Part::Label(block)));
        line.push_ir(&self.printer.label(block).to_string(), "b");
        line
    }

    fn instruction(&self, inst: Inst) -> Line {
        let whole = Instruction { position: Position(0), ..self.function[inst] };
        let print = |instruction| self.printer.instruction(&instruction).to_string();
        // A class may be called `v1`, so what is a symbol cannot be told from the text alone.
        let [operation, head, text] = [
            Instruction { result: None, args: &[], ..whole },
            Instruction { args: &[], ..whole },
            whole,
        ]
        .map(print);
        let symbols = &operation[operation.find(' ').unwrap_or(operation.len())..];
        let mut line = Line::new(Role::Code, key(Part::Inst(inst)));
        line.push_ir(&head[..head.len() - symbols.len()], "b");
        if let Some(symbols) = symbols.strip_prefix(' ') {
            line = line.with(Style::Plain, " ").with(Style::Symbol, symbols);
        }
        line.push_ir(&text[head.len()..], "b");
        self.place(line, self.function[inst].position)
    }

    fn terminator(&self, block: Block) -> Line {
        let mut terminator = self.function[block].terminator;
        let position = match &mut terminator {
            Terminator::Throw { position, .. } => Some(std::mem::take(position)),
            Terminator::Try { inst, .. } => Some(self.function[*inst].position),
            _ => None,
        };
        let mut line = Line::new(Role::Exit, key(Part::Terminator(block)));
        line.push_ir(&self.printer.terminator(&terminator).to_string(), "b");
        position.into_iter().fold(line, |line, position| self.place(line, position))
    }

    fn place(&self, mut line: Line, position: Position) -> Line {
        let start = self.function.inlined_at(position).map_or(0, |inlined| inlined.start.0);
        line.margin = Some(bytecode::spell(start, position.0 - start));
        line.at = Some(position.0);
        line
    }
}
