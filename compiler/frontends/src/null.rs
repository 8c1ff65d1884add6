//! The message of a `NullPointerException` (JEP 358), in HotSpot's words: what an instruction could
//! not do, and the expression that gave it null. Each format traces its own operands.

use oatmill_model::{ClassName, FieldRef, FieldType, MethodRef, Mutf8, Storage};

/// How many fields and elements of a path are named.
const MAX_DETAIL: u32 = 5;
/// How many parts of the expression, those of indices included, are traced.
const MAX_PARTS: u32 = 64;

/// What could not be done.
pub(crate) enum Failure<'a> {
    Load(Storage),
    Store(Storage),
    Length,
    Throw,
    Enter,
    Exit,
    Read(Mutf8<'a>),
    Assign(Mutf8<'a>),
    Invoke(MethodRef<'a>),
}

/// Where a value came from, in terms of further operands.
pub(crate) enum Source<'a, Operand> {
    Named(Mutf8<'a>),
    /// A variable without a name. `argument` is its slot among the arguments, if it still holds one.
    Local {
        number: u16,
        argument: Option<u16>,
    },
    Null,
    Int(i32),
    Element {
        array: Operand,
        index: Operand,
    },
    Static(FieldRef<'a>),
    Field(Operand, Mutf8<'a>),
    Result(MethodRef<'a>),
}

/// A method's code, analysed.
pub(crate) trait Tracer<'a> {
    /// An input of some instruction.
    type Operand: Copy;

    /// What the instruction at a position does with a reference, and that reference.
    fn failure(&self, position: u32) -> Option<(Failure<'a>, Self::Operand)>;

    fn source(&self, operand: Self::Operand) -> Option<Source<'a, Self::Operand>>;
}

pub(crate) fn message<'a>(
    tracer: &impl Tracer<'a>,
    method: oatmill_classpath::Method<'a>,
    position: u32,
) -> Option<String> {
    let (failure, operand) = tracer.failure(position)?;
    let action = match failure {
        // The program made the exception itself.
        Failure::Invoke(callee) if callee.name == "<init>" => return None,
        Failure::Invoke(callee) => format!("invoke \"{}\"", method_name(callee)),
        Failure::Load(element) => format!("load from {} array", element_name(element)),
        Failure::Store(element) => format!("store to {} array", element_name(element)),
        Failure::Length => "read the array length".into(),
        Failure::Throw => "throw exception".into(),
        Failure::Enter => "enter synchronized block".into(),
        Failure::Exit => "exit synchronized block".into(),
        Failure::Read(field) => format!("read field \"{field}\""),
        Failure::Assign(field) => format!("assign field \"{field}\""),
    };
    let is_result = matches!(tracer.source(operand), Some(Source::Result(_)));
    let lead = if is_result { "the return value of " } else { "" };
    Some(match (Speller { tracer, method, parts: 0 }).spell(operand, MAX_DETAIL) {
        Some(expression) => format!("Cannot {action} because {lead}\"{expression}\" is null"),
        None => format!("Cannot {action}"),
    })
}

struct Speller<'a, 't, T> {
    tracer: &'t T,
    method: oatmill_classpath::Method<'a>,
    parts: u32,
}

impl<'a, T: Tracer<'a>> Speller<'a, '_, T> {
    fn spell(&mut self, operand: T::Operand, detail: u32) -> Option<String> {
        self.parts += 1;
        let less = detail.checked_sub(1).filter(|_| self.parts <= MAX_PARTS)?;
        Some(match self.tracer.source(operand)? {
            Source::Named(name) => name.to_string(),
            Source::Local { number, argument } => argument
                .and_then(|slot| self.argument_name(slot))
                .unwrap_or_else(|| format!("<local{number}>")),
            Source::Null => "null".into(),
            Source::Int(value) => value.to_string(),
            Source::Element { array, index } => {
                let array = self.spell(array, less).unwrap_or_else(|| "<array>".into());
                let index = self.spell(index, detail).unwrap_or_else(|| "...".into());
                format!("{array}[{index}]")
            }
            Source::Static(field) => format!("{}.{}", class_name(field.class), field.name),
            Source::Field(object, name) => match self.spell(object, less) {
                Some(object) => format!("{object}.{name}"),
                None => name.to_string(),
            },
            Source::Result(callee) => method_name(callee),
        })
    }

    fn argument_name(&self, slot: u16) -> Option<String> {
        let Some(slot) = slot.checked_sub((!self.method.is_static()).into()) else {
            return Some("this".into());
        };
        let params = self.method.ty().params().zip(1..);
        let mut owners =
            params.flat_map(|(ty, number)| std::iter::repeat_n(number, ty.kind().slots()));
        owners.nth(slot.into()).map(|number: u32| format!("<parameter{number}>"))
    }
}

fn element_name(element: Storage) -> &'static str {
    match element {
        Storage::Boolean | Storage::Byte => "byte/boolean",
        Storage::Ref => "object",
        _ => element.name(),
    }
}

fn class_name(class: ClassName<'_>) -> String {
    match class {
        ClassName::OBJECT => "Object".into(),
        ClassName::STRING => "String".into(),
        _ => class.dotted().to_string(),
    }
}

fn method_name(method: MethodRef<'_>) -> String {
    let params: Vec<_> = method.ty.params().map(type_name).collect();
    format!("{}.{}({})", class_name(method.class), method.name, params.join(", "))
}

/// HotSpot shortens a parameter's class if it merely starts like `Object` or `String`.
fn type_name(ty: FieldType<'_>) -> String {
    let elements = std::iter::successors(Some(ty), |ty| ty.class()?.component());
    let (dimensions, element) = elements.enumerate().last().unwrap_or((0, ty));
    let name = match element.class() {
        Some(class) => class.dotted().to_string(),
        None => element.storage().name().into(),
    };
    let short = name.strip_prefix("java.lang.");
    let short = short.filter(|rest| rest.starts_with("Object") || rest.starts_with("String"));
    format!("{}{}", short.unwrap_or(&name), "[]".repeat(dimensions))
}
