//! Writes a program as Java.

use std::collections::BTreeSet;

use super::library::Holder;
use super::model::{
    Action, Block, Class, Expression, Jump, Linkage, Local, Loop, MACHINE_STEPS, Method, Op, Place,
    Program, Routine, Statement, Type,
};

/// In the order of `Arithmetic`.
const OPERATORS: [&str; 11] = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>"];
/// In the order of `Comparison`.
const RELATIONS: [&str; 6] = ["==", "!=", "<", ">=", ">", "<="];

impl Program {
    /// Its classes, as the text of one file.
    pub(super) fn java(&self) -> String {
        let mut writer =
            Writer { program: self, lines: Vec::new(), used: BTreeSet::new(), this: None };
        writer.interface();
        Class::CONCRETE.into_iter().for_each(|class| writer.class(class));

        let (mut text, mut depth) = (String::new(), 0);
        for line in writer.lines {
            depth -= usize::from(line.starts_with('}'));
            text += &format!("{}{line}\n", "    ".repeat(depth));
            depth += usize::from(line.ends_with('{'));
        }
        text
    }
}

struct Writer<'a> {
    program: &'a Program,
    lines: Vec<String>,
    /// The locals that the current method has named.
    used: BTreeSet<Local>,
    this: Option<Local>,
}

/// Adds a line, whose arguments may use the writer too.
macro_rules! put {
    ($writer:ident, $($format:tt)*) => {{
        let line = format!($($format)*);
        $writer.lines.push(line)
    }};
}

impl Writer<'_> {
    fn interface(&mut self) {
        put!(self, "interface {} {{", self.program.class_name(Class::I));
        for routine in self.program.interface() {
            put!(self, "{};", self.signature(routine));
        }
        put!(self, "}}");
    }

    fn class(&mut self, class: Class) {
        let program = self.program;
        let mut head =
            format!("{} extends {}", program.class_name(class), program.superclass_name(class));
        if class == Class::A {
            head += &format!(" implements {}", program.class_name(Class::I));
        }
        put!(self, "class {head} {{");
        for field in class.static_fields() {
            put!(self, "static {} {};", self.ty(field.ty), field.name);
        }
        program.methods_of(class).for_each(|method| self.method(method));
        put!(self, "}}");
    }

    fn signature(&self, routine: &Routine) -> String {
        let parameters = routine.parameters.iter().enumerate().skip(routine.receivers());
        let parameters: Vec<_> =
            parameters.map(|(local, &ty)| format!("{} v{local}", self.ty(ty))).collect();
        format!("{} {}({})", self.ty(routine.result), routine.name, parameters.join(", "))
    }

    fn method(&mut self, method: &Method) {
        let routine = &self.program.routines[method.routine];
        match routine.linkage {
            Linkage::Initializer => put!(self, "static {{"),
            Linkage::Static => put!(self, "static {} {{", self.signature(routine)),
            _ => put!(self, "public {} {{", self.signature(routine)),
        }
        let start = self.lines.len();
        self.this = (routine.receivers() > 0).then_some(0);
        self.block(&method.body);
        if routine.result != Type::Void {
            put!(self, "return {};", self.bare(&method.result));
        }
        put!(self, "}}");
        for local in
            std::mem::take(&mut self.used).split_off(&routine.parameters.len()).into_iter().rev()
        {
            let ty = method.locals[local];
            let zero = if ty.is_number() { "0" } else { "null" };
            self.lines.insert(start, format!("{} v{local} = {zero};", self.ty(ty)));
        }
    }

    fn ty(&self, ty: Type) -> String {
        match ty {
            Type::Object => self.program.class_name(Class::A),
            Type::Node => "Node".into(),
            Type::Boxed => "Integer".into(),
            Type::Array(&element) => self.ty(element) + "[]",
            primitive => format!("{primitive:?}").to_lowercase(),
        }
    }

    fn block(&mut self, block: &Block) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, Statement { action, operands, blocks }: &Statement) {
        let head = match action {
            Action::Store(place) => return self.store(*place, operands),
            Action::Call => return put!(self, "{};", self.bare(&operands[0])),
            Action::Jump(jump) => return self.jump(*jump, operands),
            Action::Loop(shape) => return self.counted_loop(shape, &operands[0], &blocks[0]),
            Action::Machine { fuel, edges } => return self.machine(*fuel, edges, operands, blocks),
            Action::Switch(cases) => {
                put!(self, "switch ((int) {}) {{", self.expression(&operands[0]));
                for (case, block) in cases.iter().zip(blocks) {
                    put!(self, "case {}:", case.key);
                    self.block(block);
                    self.lines.extend((!case.falls_through).then(|| "break;".into()));
                }
                put!(self, "default:");
                self.block(&blocks[cases.len()]);
                return put!(self, "}}");
            }
            Action::If => format!("if ({})", self.bare(&operands[0])),
            Action::Synchronized => format!("synchronized ({})", self.bare(&operands[0])),
            Action::Catch(_) | Action::Finally => "try".into(),
        };
        put!(self, "{head} {{");
        self.block(&blocks[0]);
        match action {
            Action::If if !blocks[1].is_empty() => put!(self, "}} else {{"),
            Action::Catch(class) => put!(self, "}} catch ({class} e{}) {{", self.lines.len()),
            Action::Finally => put!(self, "}} finally {{"),
            _ => {}
        }
        blocks[1..].iter().for_each(|block| self.block(block));
        put!(self, "}}");
    }

    fn store(&mut self, place: Place, operands: &[Expression]) {
        let value = operands.last().expect("a store has a value");
        let value = match place.stored_type(operands) {
            Some(ty @ (Type::Byte | Type::Char | Type::Short)) => {
                format!("({}) {}", self.ty(ty), self.expression(value))
            }
            _ => self.bare(value),
        };
        put!(self, "{} = {value};", self.place(place, operands));
    }

    fn jump(&mut self, jump: Jump, operands: &[Expression]) {
        let jump = match jump {
            Jump::Break(counter) => format!("break L{counter}"),
            Jump::Continue(counter) => format!("continue L{counter}"),
            Jump::Return if operands[1].ty == Type::Void => "return".into(),
            Jump::Return => format!("return {}", self.bare(&operands[1])),
            Jump::Throw(class) => format!("throw new {class}()"),
        };
        put!(self, "if ({}) {jump};", self.bare(&operands[0]));
    }

    fn counted_loop(&mut self, shape: &Loop, condition: &Expression, body: &Block) {
        let (label, counter) = (shape.counter, self.local(shape.counter));
        let start = format!("{counter} = {}", self.bare(&shape.from.value()));
        let step = format!("{counter} += {}", shape.step);
        let relation = RELATIONS[shape.comparison() as usize];
        let mut test = format!("{relation} {}", self.bare(&shape.to.value()));
        if *condition != Expression::always() {
            test += &format!(" && {}", self.expression(condition));
        }
        if shape.tests_last {
            put!(self, "{start};");
            put!(self, "L{label}: do {{");
            self.block(body);
            put!(self, "}} while (({step}) {test});");
        } else {
            put!(self, "L{label}: for ({start}; {counter} {test}; {step}) {{");
            self.block(body);
            put!(self, "}}");
        }
    }

    fn machine(
        &mut self,
        fuel: Local,
        edges: &[[usize; 2]],
        conditions: &[Expression],
        blocks: &[Block],
    ) {
        let mut next = Vec::new();
        for (condition, [then, otherwise]) in conditions.iter().zip(edges) {
            next.push(format!(
                "state{fuel} = {} ? {then} : {otherwise}",
                self.expression(condition)
            ));
        }
        let goes_on = format!("state{fuel} < {} && fuel{fuel} > 0", blocks.len());
        put!(
            self,
            "for (int fuel{fuel} = {MACHINE_STEPS}, {}; {goes_on}; fuel{fuel}--) {{",
            next[0]
        );
        put!(self, "switch (state{fuel}) {{");
        for (state, block) in blocks.iter().enumerate() {
            put!(self, "case {state}:");
            self.block(block);
            put!(self, "{};", next[state + 1]);
            put!(self, "break;");
        }
        put!(self, "}}");
        put!(self, "}}");
    }

    fn local(&mut self, local: Local) -> String {
        self.used.insert(local);
        match self.this == Some(local) {
            true => format!("(({}) this)", self.ty(Type::Object)),
            false => format!("v{local}"),
        }
    }

    fn place(&mut self, place: Place, operands: &[Expression]) -> String {
        match place {
            Place::Local(local) => self.local(local),
            Place::Element => {
                format!("{}[{}]", self.expression(&operands[0]), self.bare(&operands[1]))
            }
            Place::Field(field) => match field.holder {
                Holder::Node => format!("{}.{}", self.expression(&operands[0]), field.name),
                Holder::World => format!("World.{}", field.name),
                Holder::Own(class) => format!("{}.{}", self.program.class_name(class), field.name),
            },
        }
    }

    /// As the operand of any operator.
    fn expression(&mut self, expression: &Expression) -> String {
        let text = self.bare(expression);
        let is_primary = match expression.op {
            Op::Constant(_) => !text.starts_with(['-', '(']),
            Op::Load(Place::Local(_)) | Op::Length | Op::Call(..) | Op::Library(_) => true,
            Op::Load(_) => expression.ty != Type::Object,
            _ => false,
        };
        if is_primary { text } else { format!("({text})") }
    }

    /// Every object is given the type `A`, since Java refuses to compare a `B` with a `C`.
    fn bare(&mut self, Expression { ty, op, operands }: &Expression) -> String {
        let (program, name) = (self.program, self.ty(*ty));
        let infix = |writer: &mut Self, operator: &str| {
            format!(
                "{} {operator} {}",
                writer.expression(&operands[0]),
                writer.expression(&operands[1])
            )
        };
        match *op {
            Op::Constant(bits) => constant(*ty, bits).unwrap_or_else(|| format!("({name}) null")),
            Op::Load(place) if place.stored_type(operands) == Some(Type::Node) => {
                format!("({name}) {}", self.place(place, operands))
            }
            Op::Load(place) => self.place(place, operands),
            Op::Arithmetic(operation) => infix(self, OPERATORS[operation as usize]),
            Op::Compare(comparison) => infix(self, RELATIONS[comparison as usize]),
            Op::Both => infix(self, "&&"),
            Op::Either => infix(self, "||"),
            Op::Choose => format!("{} : {}", infix(self, "?"), self.expression(&operands[2])),
            Op::Negate => format!("-{}", self.expression(&operands[0])),
            Op::Not => format!("!{}", self.expression(&operands[0])),
            Op::Convert(to) => format!("({}) {}", self.ty(to), self.expression(&operands[0])),
            Op::Length => format!("{}.length", self.expression(&operands[0])),
            Op::New(class) => format!("({name}) new {}()", program.class_name(class)),
            Op::NewArray(Some(class)) => {
                format!("({name}) new {}[{}]", program.class_name(class), self.bare(&operands[0]))
            }
            Op::NewArray(None) => {
                format!("new {}[{}]", self.ty(ty.element()), self.bare(&operands[0]))
            }
            Op::Cast(class) => {
                format!(
                    "({name}) ({}) {}",
                    program.class_name(class),
                    self.expression(&operands[0])
                )
            }
            Op::InstanceOf(class) => {
                format!(
                    "{} instanceof {}",
                    self.expression(&operands[0]),
                    program.class_name(class)
                )
            }
            Op::Library(function) => {
                let class = function.class.trim_start_matches("java/lang/").replace('/', ".");
                format!("{class}.{}({})", function.name, self.list(operands))
            }
            Op::Call(routine, class) => {
                let (routine, named) = (&program.routines[routine], program.class_name(class));
                let target = match (routine.linkage, class) {
                    (Linkage::Static, _) => named,
                    (_, Class::I) => format!("(({named}) {})", self.expression(&operands[0])),
                    _ => self.expression(&operands[0]),
                };
                format!(
                    "{target}.{}({})",
                    routine.name,
                    self.list(&operands[routine.receivers()..])
                )
            }
        }
    }

    fn list(&mut self, operands: &[Expression]) -> String {
        operands.iter().map(|operand| self.bare(operand)).collect::<Vec<_>>().join(", ")
    }
}

/// Nothing for null.
fn constant(ty: Type, bits: i64) -> Option<String> {
    let real = |digits: String, class: &str, suffix: &str| match digits.as_str() {
        "NaN" => format!("{class}.NaN"),
        "inf" => format!("{class}.POSITIVE_INFINITY"),
        "-inf" => format!("{class}.NEGATIVE_INFINITY"),
        _ => digits + suffix,
    };
    Some(match ty {
        Type::Boolean => (bits != 0).to_string(),
        Type::Int => bits.to_string(),
        Type::Long => format!("{bits}L"),
        Type::Float => real(format!("{:?}", f32::from_bits(bits as u32)), "Float", "f"),
        Type::Double => real(format!("{:?}", f64::from_bits(bits as u64)), "Double", ""),
        _ => return None,
    })
}
