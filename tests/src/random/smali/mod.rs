//! Writes a program as smali, with no Java compiler in between. So it has what javac and dx never
//! make: irreducible loops, stores that truncate, and a zero that serves as a number or as null.

mod control;
mod values;

use std::collections::BTreeSet;
use std::fmt;

use self::control::Scope;
use super::model::{Class, Linkage, Local, Method, Program, Routine, Type};

/// The registers below this carry operands to the instructions that can name only the first 16.
const FIRST_LOCAL: usize = 4;

/// Adds a line, whose arguments may use the writer too.
macro_rules! put {
    ($writer:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $writer.code += &line;
        $writer.code.push('\n')
    }};
}
use put;

impl Program {
    /// The name and the text of each class.
    pub(super) fn smali(&self) -> Vec<(String, String)> {
        let interface = self.descriptor_of(Class::I);
        let mut text =
            format!(".class interface abstract {interface}\n.super Ljava/lang/Object;\n");
        for routine in self.interface() {
            text += &format!(".method public abstract {}\n.end method\n", self.signature(routine));
        }
        let classes = Class::CONCRETE.map(|class| (self.class_name(class), self.smali_of(class)));
        [(self.class_name(Class::I), text)].into_iter().chain(classes).collect()
    }

    fn smali_of(&self, class: Class) -> String {
        let superclass = self.superclass_name(class);
        let mut text = format!(".class {}\n.super L{superclass};\n", self.descriptor_of(class));
        if class == Class::A {
            text += &format!(".implements {}\n", self.descriptor_of(Class::I));
        }
        for field in class.static_fields() {
            text += &format!(".field static {}:{}\n", field.name, self.descriptor(field.ty));
        }
        text += ".method constructor <init>()V\n.locals 0\n";
        text +=
            &format!("invoke-direct {{p0}}, L{superclass};-><init>()V\nreturn-void\n.end method\n");
        text.extend(self.methods_of(class).map(|method| Writer::new(self, method).method()));
        text
    }

    fn descriptor_of(&self, class: Class) -> String {
        format!("L{};", self.class_name(class))
    }

    fn descriptor(&self, ty: Type) -> String {
        match ty {
            Type::Object => self.descriptor_of(Class::A),
            Type::Node => "LNode;".into(),
            Type::Boxed => "Ljava/lang/Integer;".into(),
            Type::Array(&element) => format!("[{}", self.descriptor(element)),
            Type::Long => "J".into(),
            primitive => format!("{primitive:?}")[..1].into(),
        }
    }

    fn prototype(&self, parameters: &[Type], result: Type) -> String {
        let parameters: String = parameters.iter().map(|&ty| self.descriptor(ty)).collect();
        format!("({parameters}){}", self.descriptor(result))
    }

    fn signature(&self, routine: &Routine) -> String {
        let parameters = &routine.parameters[routine.receivers()..];
        routine.name.clone() + &self.prototype(parameters, routine.result)
    }
}

impl Type {
    fn registers(self) -> usize {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }

    /// What the instructions that move, load and store it end with.
    fn suffix(self) -> &'static str {
        match self {
            Self::Void => "-void",
            Self::Byte => "-byte",
            Self::Char => "-char",
            Self::Short => "-short",
            Self::Boolean | Self::Int | Self::Float => "",
            Self::Long | Self::Double => "-wide",
            Self::Object | Self::Node | Self::Boxed | Self::Array(_) => "-object",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Register {
    number: usize,
    ty: Type,
}

impl fmt::Display for Register {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "v{}", self.number)
    }
}

#[derive(Clone, Copy)]
struct Label(usize);

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, ":l{}", self.0)
    }
}

/// Writes one method. Temporaries are a stack above the locals, so a register has many types in turn.
struct Writer<'a> {
    program: &'a Program,
    method: &'a Method,
    code: String,
    /// The tables of switches.
    payloads: String,
    used: BTreeSet<Local>,
    free: usize,
    registers: usize,
    labels: usize,
    scopes: Vec<Scope<'a>>,
    /// Where the scopes last changed, and the length of the code there.
    range: (Label, usize),
}

impl<'a> Writer<'a> {
    fn new(program: &'a Program, method: &'a Method) -> Self {
        let free = FIRST_LOCAL + method.locals.iter().map(|ty| ty.registers()).sum::<usize>();
        Self {
            program,
            method,
            code: String::new(),
            payloads: String::new(),
            used: BTreeSet::new(),
            free,
            registers: free,
            labels: 0,
            scopes: Vec::new(),
            range: (Label(0), 0),
        }
    }

    fn method(mut self) -> String {
        let (method, routine) = (self.method, &self.program.routines[self.method.routine]);
        self.block(&method.body);
        self.leave_with(&method.result);
        let body = std::mem::take(&mut self.code);

        let flags = match routine.linkage {
            Linkage::Initializer => "static constructor",
            Linkage::Static => "static",
            _ => "public",
        };
        put!(
            self,
            ".method {flags} {}\n.locals {}",
            self.program.signature(routine),
            self.registers
        );
        for local in self.used.clone() {
            let register = self.local(local);
            if local < routine.parameters.len() {
                let parameter = register.number - FIRST_LOCAL;
                put!(self, "move{}/from16 {register}, p{parameter}", register.ty.suffix());
            } else {
                self.constant(register, 0);
            }
        }
        self.code + &body + &self.payloads + ".end method\n"
    }

    fn local(&mut self, local: Local) -> Register {
        self.used.insert(local);
        let below: usize = self.method.locals[..local].iter().map(|ty| ty.registers()).sum();
        Register { number: FIRST_LOCAL + below, ty: self.method.locals[local] }
    }

    fn temporary(&mut self, ty: Type) -> Register {
        let number = self.free;
        self.free += ty.registers();
        self.registers = self.registers.max(self.free);
        Register { number, ty }
    }

    fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    fn copy(&mut self, to: Register, from: Register) {
        let reach = if to.number.max(from.number) < 16 { "" } else { "/from16" };
        if to != from {
            put!(self, "move{}{reach} {to}, {from}", from.ty.suffix());
        }
    }

    /// Brings an instruction's first or second operand into a register that four bits can name.
    fn low(&mut self, register: Register, position: usize) -> Register {
        let low = register.or_scratch(position);
        self.copy(low, register);
        low
    }
}

impl Register {
    fn or_scratch(self, position: usize) -> Self {
        if self.number < 16 { self } else { Self { number: 2 * position, ..self } }
    }
}
