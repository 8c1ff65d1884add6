//! Verifies the references in DEX code, by ART's rules. [Typing](super::typing) has seen to kinds.
//!
//! What differs from class files: any superclass's constructor may construct an object, a protected
//! member may be used on any object, and a missing class fails only the instruction that names it
//! or passes an object as one of it.

use oatmill_classpath::dex::DexCode;
use oatmill_classpath::{ImplicitCast, Method};
use oatmill_ir::{Arena, ArenaMap, ArenaVec, arena_map, filled};
use oatmill_model::{CallKind, ClassName, FieldRef, MethodRef, MethodType, Storage};

use super::flow::{Facts, Forward, forward};
use super::graph::Graph;
use super::step::{Action, Input, Step};
use super::{Analysis, Limits};
use crate::rejection::{Result, reject, require};
use crate::verify::{Lookup, Ref, Type, Types};

pub(crate) fn verify<'a>(
    arena: &'a Arena,
    types: &mut Types<'_>,
    method: Method<'a>,
    code: DexCode<'a>,
) -> Result<()> {
    let mut limits = Limits::default();
    let Analysis { graph, mut steps, arguments } =
        super::type_steps(arena, method, code, &mut limits)?;
    let is_constructor = method.name() == "<init>" && method.class().name() != ClassName::OBJECT;
    let this = if is_constructor { Type::FreshThis } else { Type::Object(Ref::OWN) };
    let caught = caught_types(arena, types, &graph);
    let has_tests = steps.iter().any(|step| matches!(step.action, Action::InstanceOf(_)));
    let allocated = arena_map(arena);
    let mut verifier =
        Verifier { types, method, code, caught, allocated, trusts_tests: false, position: 0 };
    loop {
        let mut facts = Facts::new(arena, &graph, usize::from(code.registers) + 1)?;
        let params = method.ty().params().map(|param| verifier.types.of_field(param));
        let all = (!method.is_static()).then_some(this).into_iter().chain(params);
        arguments.places.iter().zip(all).for_each(|(place, ty)| facts.set(place.register, ty));
        facts.set(verifier.progress(), if is_constructor { this } else { Type::Null });
        match forward(arena, &mut verifier, facts, &graph, &mut steps, &mut limits) {
            outcome if verifier.types.is_interrupted() => return outcome,
            // Code seldom counts on tests, and they load classes, so they are a last resort.
            Err(_) if has_tests && !verifier.trusts_tests => verifier.trusts_tests = true,
            outcome => return outcome,
        }
    }
}

/// For each block, the exceptions that lead to it.
fn caught_types<'a>(
    arena: &'a Arena,
    types: &mut Types<'_>,
    graph: &Graph<'_>,
) -> ArenaVec<'a, Type> {
    let mut caught = filled(arena, graph.nodes.len(), Type::Null);
    for list in graph.nodes.iter().filter(|node| node.is_reached) {
        for (class, &handler) in list.classes.iter().zip(list.successors) {
            let class = Type::Object(types.class(class.unwrap_or(ClassName::THROWABLE)));
            caught[handler as usize] = types.join(caught[handler as usize], class);
        }
    }
    caught
}

struct Verifier<'a, 't, 'c> {
    types: &'t mut Types<'c>,
    method: Method<'a>,
    code: DexCode<'a>,
    caught: ArenaVec<'a, Type>,
    /// The class that each `new-instance` names, by its position.
    allocated: ArenaMap<'a, u32, Ref>,
    /// Whether a branch on an `instance-of` serves as a cast.
    trusts_tests: bool,
    /// That of the step which is being checked.
    position: u32,
}

impl Forward for Verifier<'_, '_, '_> {
    type Fact = Type;

    #[inline]
    fn join(&mut self, one: Type, other: Type) -> Type {
        self.types.join(one, other)
    }

    fn step(&mut self, facts: &mut Facts<'_, Type>, block: u32, step: &mut Step<'_>) -> Result<()> {
        self.position = step.position.0;
        let result = self.result(facts, block, step)?;
        if let Some(output) = step.output {
            // Typing sees to it that no half of a wide value is read as a reference.
            facts.set(output.register, result);
        }
        Ok(())
    }

    fn narrow(&mut self, tested: Type, class: ClassName<'_>) -> Result<Type> {
        if !self.trusts_tests {
            return Ok(tested);
        }
        let class = self.types.class(class);
        Ok(match self.types.find(class)? {
            Some(Lookup::Absent | Lookup::Unknown) => Type::Null,
            _ if self.types.fits(tested, Type::Object(class))? => tested,
            _ => Type::Object(class),
        })
    }
}

impl Verifier<'_, '_, '_> {
    /// A register past the last, which holds null once a constructor is free to return.
    fn progress(&self) -> u16 {
        self.code.registers
    }

    /// Checks a step's inputs, and returns the type of its output if that is a reference.
    fn result(&mut self, facts: &mut Facts<'_, Type>, block: u32, step: &Step<'_>) -> Result<Type> {
        match (step.action, &*step.inputs) {
            (Action::Move, [source]) => return Ok(facts.get(source.register)),
            (Action::Constant(0), _) => return Ok(Type::Null),
            (Action::String(_), _) => return Ok(self.types.named("java/lang/String")),
            (Action::Mirror(_), _) => return Ok(self.types.named("java/lang/Class")),
            (Action::MethodHandle, _) => {
                return Ok(self.types.named("java/lang/invoke/MethodHandle"));
            }
            (Action::MethodType, _) => return Ok(self.types.named("java/lang/invoke/MethodType")),
            (Action::Exception, _) => {
                let (caught, throwable) = (self.caught[block as usize], self.types.throwable());
                require!(
                    self.types.fits(caught, throwable)?,
                    "the handler catches {}, which is no Throwable",
                    self.types.describe(caught)
                );
                return Ok(caught);
            }
            (Action::Return, inputs) => {
                let is_constructed = facts.get(self.progress()) == Type::Null;
                require!(is_constructed, "the constructor returns before it calls another");
                if let ([value], Some(result)) = (inputs, self.method.ty().result()) {
                    self.expect(facts, value, result.class(), None)?;
                }
            }
            (Action::Throw, [exception]) => {
                self.expect(facts, exception, Some(ClassName::THROWABLE), None)?;
            }
            (Action::CheckCast(class), [object]) => {
                self.expect_object(facts, object)?;
                facts.set(object.register, Type::Object(self.types.class(class)));
            }
            (Action::InstanceOf(_), [object])
            | (Action::ArrayStore(Storage::Ref), [_, _, object]) => {
                self.expect_object(facts, object)?;
            }
            (Action::New(class), _) => {
                let fresh = Type::Fresh(step.position.0);
                self.allocated.insert(step.position.0, self.types.class(class));
                // What it has allocated before must not pass for the new object.
                return self.types.spend(facts.replace(fresh, Type::Top)).map(|()| fresh);
            }
            (Action::Get(field), object) => {
                object.iter().try_for_each(|object| self.expect_holder(facts, object, field))?;
                return Ok(self.types.of_field(field.ty));
            }
            (Action::Put(field), [value, object @ ..]) => {
                self.expect(facts, value, field.ty.class(), Some(field.class))?;
                object.iter().try_for_each(|object| self.expect_holder(facts, object, field))?;
            }
            (Action::NewArray(class), _) => return Ok(Type::Object(self.types.class(class))),
            (Action::FilledArray(class, _), values) => {
                let element = class.component().and_then(|element| element.class());
                values.iter().try_for_each(|it| self.expect(facts, it, element, element))?;
                return Ok(Type::Object(self.types.class(class)));
            }
            (Action::ArrayLoad(Storage::Ref), [array, _]) => {
                let element = self.types.element(facts.get(array.register));
                return element.map_or_else(|| self.mismatch(facts, array, "an array"), Ok);
            }
            (Action::Call(kind, method), inputs) => return self.call(facts, kind, method, inputs),
            (Action::CallPolymorphic(method), inputs) => {
                return self.call(facts, CallKind::Virtual, method, inputs);
            }
            (Action::CallSite(index), inputs) => {
                return self.pass(facts, inputs, self.code.file.call_site(index)?.ty, None);
            }
            _ => {}
        }
        Ok(Type::Top)
    }

    fn call(
        &mut self,
        facts: &mut Facts<'_, Type>,
        kind: CallKind,
        method: &MethodRef<'_>,
        inputs: &[Input],
    ) -> Result<Type> {
        let (receiver, arguments) = inputs.split_at(kind.has_receiver().into());
        let named = Some(method.class);
        let result = self.pass(facts, arguments, method.ty, named)?;
        match (kind, receiver.first()) {
            (_, None) => {}
            (CallKind::Special, Some(object)) if method.name == "<init>" => {
                self.construct(facts, object, method)?;
            }
            (CallKind::Interface, Some(receiver)) => self.expect_object(facts, receiver)?,
            // It runs what the superclass selects, whichever class it names.
            (CallKind::Super, Some(receiver)) => {
                self.expect(facts, receiver, self.method.class().superclass(), named)?;
            }
            (_, Some(receiver)) => self.expect(facts, receiver, named, named)?,
        }
        Ok(result)
    }

    /// Checks a call's arguments, and returns the type of its result.
    fn pass(
        &mut self,
        facts: &Facts<'_, Type>,
        arguments: &[Input],
        ty: MethodType<'_>,
        named: Option<ClassName<'_>>,
    ) -> Result<Type> {
        for (argument, param) in arguments.iter().zip(ty.params()) {
            self.expect(facts, argument, param.class(), named)?;
        }
        Ok(ty.result().map_or(Type::Top, |result| self.types.of_field(result)))
    }

    fn construct(
        &mut self,
        facts: &mut Facts<'_, Type>,
        object: &Input,
        constructor: &MethodRef<'_>,
    ) -> Result<()> {
        let fresh = facts.get(object.register);
        let class = match fresh {
            Type::FreshThis => Ref::OWN,
            Type::Fresh(position) => self.allocated[&position],
            _ => return self.mismatch(facts, object, "an unconstructed object"),
        };
        let named = self.types.class(constructor.class);
        let is_direct =
            class == Ref::OWN && self.method.class().superclass() == Some(constructor.class);
        let may_construct = named == class
            || is_direct
            || match (self.types.find(class)?, self.types.find(named)?) {
                (Some(Lookup::Found(class)), Some(Lookup::Found(named))) => {
                    class.inherits_constructors_of(named)
                }
                (_, named) => named.is_some(),
            };
        let class = Type::Object(class);
        require!(may_construct, "{constructor} cannot construct {}", self.types.describe(class));
        if fresh == Type::FreshThis {
            facts.set(self.progress(), Type::Null);
        }
        self.types.spend(facts.replace(fresh, class))
    }

    /// A constructor may use its own fields before it calls another.
    fn expect_holder(
        &mut self,
        facts: &Facts<'_, Type>,
        object: &Input,
        field: &FieldRef<'_>,
    ) -> Result<()> {
        let own = self.method.class();
        let is_early = facts.get(object.register) == Type::FreshThis
            && field.class == own.name()
            && own.find_field(field.name, field.ty).is_some();
        let named = Some(field.class);
        if is_early { Ok(()) } else { self.expect(facts, object, named, named) }
    }

    fn expect_object(&mut self, facts: &Facts<'_, Type>, input: &Input) -> Result<()> {
        self.expect(facts, input, Some(ClassName::OBJECT), None)
    }

    /// Checks an input, if it must be a reference. If the class that the instruction has `named` is
    /// absent, it throws before the value goes anywhere.
    fn expect(
        &mut self,
        facts: &Facts<'_, Type>,
        input: &Input,
        needed: Option<ClassName<'_>>,
        named: Option<ClassName<'_>>,
    ) -> Result<()> {
        let Some(name) = needed else { return Ok(()) };
        let class = self.types.class(name);
        let (found, needed) = (facts.get(input.register), Type::Object(class));
        if self.types.fits(found, needed)? {
            return Ok(());
        }
        if let (Type::Object(_), Some(named)) = (found, named) {
            let named = self.types.class(named);
            if let Some(Lookup::Absent | Lookup::Unknown) = self.types.find(named)? {
                return Ok(());
            }
        }
        if matches!(found, Type::Object(_)) && self.types.is_absent(class)? {
            let cast = ImplicitCast::new(self.method, self.position, input.register, name);
            self.types.casts.push(cast);
            return self.types.spend_room(name.bytes().len());
        }
        self.mismatch(facts, input, self.types.describe(needed))
    }

    #[cold]
    fn mismatch<T>(
        &self,
        facts: &Facts<'_, Type>,
        input: &Input,
        needed: impl std::fmt::Display,
    ) -> Result<T> {
        let found = self.types.describe(facts.get(input.register));
        reject!("v{} holds {found} where {needed} is needed", input.register)
    }
}
