//! What passes may know of other methods.

use oatmill_model::{ClassBinding, ClassName, MethodRef, Mutf8, Resolver, Unresolving};

use crate::{
    Arena, ArenaMap, Block, BranchCounts, Fact, Field, Form, Function, Inst, Instruction, Linkage,
    Literal, Method, Receivers, Route, StateItem, arena_map,
};

/// A [`Resolver`] that also knows bodies and the class hierarchy. `None` is never an error.
pub trait Program: Resolver {
    /// A method that may be inlined, named by the class that declares it, unless it has more than
    /// `max_bytes` of bytecode.
    fn callee(&self, _method: MethodRef<'_>, _max_bytes: u32) -> Option<Callee<'_>> {
        None
    }

    /// The bytes of bytecode of a method that is named by the class that declares it. Only remarks
    /// may ask, as for [`Self::source`].
    fn bytecode_size(&self, _method: MethodRef<'_>) -> Option<u32> {
        None
    }

    /// The source file of a method, and the line of this offset in it. No code may rest on them.
    fn source(&self, _method: MethodRef<'_>, _offset: u32) -> (Option<Mutf8<'_>>, Option<u32>) {
        (None, None)
    }

    /// Whether initialising a class changes nothing but its own fields, and cannot throw. Its
    /// `init_check` must stay even so, since that is also what loads it.
    fn has_no_initializer(&self, _class: ClassName<'_>) -> bool {
        false
    }

    /// The class that declares what a dispatched call chooses, if that is one method for every
    /// receiver of this type.
    fn select(&self, _receiver: Type<'_>, _call: &Method<'_>) -> Option<ClassName<'_>> {
        None
    }

    /// The binding of a class that a profile or the hierarchy has named, whatever the method's rights.
    fn known_class(&self, name: ClassName<'_>) -> Option<ClassBinding> {
        self.class(name)
    }

    /// What a dispatched call is likely to choose. A class that is loaded later may prove it wrong.
    fn likely_callee(&self, _call: &Method<'_>) -> Option<Implementation<'_>> {
        None
    }

    /// Whether the code is for a program that is running. The slot of each bound class is then
    /// filled already, and inlined code can link a reference with the rights of its own class.
    fn is_running(&self) -> bool {
        false
    }

    /// Whether a profile says that a method runs often.
    fn is_hot(&self, _method: MethodRef<'_>) -> bool {
        false
    }

    /// Whether a profile has watched a method's class, and does not say that the method runs often.
    fn is_cold(&self, _method: MethodRef<'_>) -> bool {
        false
    }

    /// What a profile says of the dispatched call at this offset in `method`.
    fn receivers(
        &self,
        _method: MethodRef<'_>,
        _offset: u32,
        _call: &Method<'_>,
    ) -> Option<Receivers<'_>> {
        None
    }

    /// What a profile says of the branches of the method that this binds for, by ascending block.
    /// Those that were never reached are left out.
    fn branch_counts(&self) -> &[BranchCounts] {
        &[]
    }

    /// Whether the code may test facts, and leave the rest to the interpreter if one fails.
    fn can_deoptimize(&self) -> bool {
        false
    }

    /// Whether a bound class is sure to be the one that was compiled against, whenever the method
    /// runs. Code must [assume](Fact::SameClass) that of any other before it uses what is in it.
    fn is_certain(&self, _class: ClassName<'_>) -> bool {
        true
    }

    /// Whether a class is sure to be the one that was compiled against wherever `other` is.
    fn is_admitted_with(&self, _class: ClassName<'_>, _other: ClassName<'_>) -> bool {
        false
    }

    /// The class that declares what a virtual call chooses for every receiver that there can be now.
    fn sole_callee(&self, _call: &Method<'_>) -> Option<ClassName<'_>> {
        None
    }

    /// The value of a final static field, if that is not expected to change.
    fn static_value(&self, _field: &Field<'_>) -> Option<Literal<'_>> {
        None
    }

    /// Whether a frame that is running need not notice if a class's final static is assigned.
    fn is_trusted(&self, _class: ClassName<'_>) -> bool {
        false
    }

    /// Whether the code is for what has stayed hot. It then leaves out what a profile has not seen,
    /// and inlines far more.
    fn is_speculative(&self) -> bool {
        false
    }

    /// Whether the code is to leave a block to the interpreter. The edge to it has never been taken,
    /// and any other side of its branch so many times.
    fn is_unreached(&self, _block: Block, _other_runs: u32) -> bool {
        false
    }

    /// Whether earlier code has made a wrong guess at this point of a method.
    fn has_failed(&self, _method: MethodRef<'_>, _point: StateItem<'_>) -> bool {
        false
    }

    /// The suspend check behind which the code is to test [`Fact::Provisional`].
    fn provisional_check(&self) -> Option<Inst> {
        None
    }

    /// The result of an instruction that only reads, if these arguments of its decide that.
    fn evaluate(
        &self,
        _function: &Function<'_>,
        _instruction: &Instruction<'_>,
        _args: &[Literal<'_>],
    ) -> Option<Literal<'_>> {
        None
    }

    /// What a direct call or a `CallDynamic` comes to, if its place or its arguments decide that.
    fn link(
        &self,
        _function: &Function<'_>,
        _call: &Instruction<'_>,
        _args: &[Option<Literal<'_>>],
    ) -> Option<Linkage<'_>> {
        None
    }

    /// That of the `CallDynamic` at this offset in a method.
    fn route(&self, _method: MethodRef<'_>, _offset: u32) -> Option<Route> {
        None
    }

    /// Where a field lies that only the runtime is to know of.
    fn offset_of(&self, _field: RuntimeField) -> Option<u32> {
        None
    }

    /// Whether the code is to test [`Fact::Unredefined`] before every call.
    fn is_redefinable(&self) -> bool {
        false
    }

    /// Whether the code is to test [`Fact::Chance`] at every safepoint.
    fn is_stressed(&self) -> bool {
        false
    }

    /// The front end's instruction that this one is, or is a copy of.
    fn original(&self, inst: Inst) -> Inst {
        inst
    }

    /// The same for a block.
    fn original_block(&self, block: Block) -> Block {
        block
    }

    /// Is told of each fact that the code comes to rest on.
    fn rest_on(&self, _fact: Fact<'_>) {}
}

/// A field that the runtime keeps, and that the code of an intrinsic reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuntimeField {
    /// That of a `Reference`.
    Referent,
    /// The address of the record that a `java.lang.Class` stands for.
    MirroredRecord,
}

/// What is known of an object's class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type<'a> {
    /// It is this one.
    Exact(ClassName<'a>),
    /// It is declared to be this one or a subtype, which proves nothing if this is an interface.
    Declared(ClassName<'a>),
}

/// A method's body, and what it takes to move it into another.
pub struct Callee<'a> {
    /// In SSA, and bound with the access rights of its own class.
    pub function: &'a Function<'a>,
    /// That class, which the caller may have no right to name.
    pub class: ClassBinding,
    /// Whether it is only glue, as a method handle's code is, and so is inlined whatever its size.
    pub is_glue: bool,
}

/// The method that a call is expected to reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Implementation<'a> {
    /// The class that declares it.
    pub holder: ClassName<'a>,
    /// The receiver's class, if only one is expected.
    pub receiver: Option<ClassName<'a>>,
}

impl Program for Unresolving {}

/// The functions of one text, as callees of each other. An instruction counts as a byte.
#[derive(Debug)]
pub struct Neighbours<'a>(ArenaMap<'a, String, Function<'a>>);

impl<'a> Neighbours<'a> {
    /// Keeps a copy of each function that is in SSA and holds nothing inlined.
    pub fn new(arena: &'a Arena, functions: &[Function<'a>]) -> Self {
        let mut by_name = arena_map(arena);
        let plain = functions.iter().filter(|it| it.form == Form::Ssa && it.inlined.is_empty());
        by_name.extend(plain.map(|function| (function.method.to_string(), function.clone())));
        Self(by_name)
    }
}

impl Resolver for Neighbours<'_> {}

impl Program for Neighbours<'_> {
    fn callee(&self, method: MethodRef<'_>, max_bytes: u32) -> Option<Callee<'_>> {
        let function =
            self.0.get(&method.to_string()).filter(|it| it.size() <= max_bytes as usize)?;
        Some(Callee { function, class: ClassBinding::default(), is_glue: false })
    }

    fn bytecode_size(&self, method: MethodRef<'_>) -> Option<u32> {
        self.0.get(&method.to_string()).map(|function| function.size() as u32)
    }

    fn is_hot(&self, method: MethodRef<'_>) -> bool {
        self.0.get(&method.to_string()).is_some_and(|function| function.is_hot)
    }
}
