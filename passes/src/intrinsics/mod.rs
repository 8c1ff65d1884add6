//! Replaces calls of well-known methods by operations. `docs/intrinsics.md` lists them.
//!
//! A fast path never throws. Where the method would, or in any doubt, a cold block makes the real
//! call, so exceptions and their stack traces are the library's own.

mod expansion;
mod recipes;
mod table;
mod variables;

use oatmill_ir::{
    ArenaVec, Block, Class, Form, Function, Inst, Instruction, Op, Program, Route, Table,
    Terminator, Value,
};
use oatmill_model::{AccessMode, Helper, MethodBinding, MethodRef, MethodType, VariableUse};
use oatmill_timings::Counter;

use self::expansion::{Expansion, Fallback};
use self::table::{Question, Recipe};
use crate::remark;
use crate::remarks::{done, missed, the};
use crate::shared::{self, Aliases};

static CALLS_REPLACED: Counter = done("calls_replaced");
static CALLS_KEPT: Counter = missed("calls_kept");

/// Replaces calls of well-known methods by operations.
pub(crate) fn run<'a>(function: &mut Function<'a>, program: &'a dyn Program) {
    let mut pass = Pass { function, program, renamed: None, mirrors: None };
    shared::blocks(pass.function).for_each(|block| pass.visit(block));
    if let Some(renamed) = pass.renamed {
        let mut aliases = Aliases::new(function);
        renamed.into_iter().for_each(|(result, answer)| aliases.replace(result, answer));
        aliases.apply(function);
        function.sweep();
    }
}

/// Whether this pass replaces the calls of `method`, named by its declaring class. The inliner
/// leaves those.
pub fn covers(method: MethodRef<'_>) -> bool {
    table::find(method).is_some()
}

#[derive(Clone, Copy)]
enum Plan<'a> {
    /// With the receiver, if that is a constant class.
    Method(Recipe, Option<&'a Class<'a>>),
    Variable(AccessMode, VariableUse<'a>),
    Reading(u32, Question),
    Adapter(Route, MethodType<'a>),
}

struct Pass<'f, 'a> {
    function: &'f mut Function<'a>,
    program: &'a dyn Program,
    /// The results that now go by another name, from the first replacement on.
    renamed: Option<ArenaVec<'a, (Value, Value)>>,
    /// The bound class that each value is the constant of, once that has been asked.
    mirrors: Option<Table<'a, Value, Option<&'a Class<'a>>>>,
}

impl<'a> Pass<'_, 'a> {
    fn visit(&mut self, block: Block) {
        let arena = self.function.arena;
        let mut plans = ArenaVec::new_in(arena);
        for place in 0..self.function[block].insts.len() {
            let inst = self.function[block].insts[place];
            plans.extend(self.plan(inst).map(|plan| (inst, plan)));
        }
        if plans.is_empty() {
            return;
        }
        let renamed = self.renamed.get_or_insert_with(|| ArenaVec::new_in(arena));
        let (mut plans, mut current) = (plans.into_iter().peekable(), block);
        let mut end =
            std::mem::replace(&mut self.function[block].terminator, Terminator::Unreachable);
        for inst in shared::take_instructions(self.function, block) {
            let Some((_, plan)) = plans.next_if(|&(planned, _)| planned == inst) else {
                self.function[current].insts.push(inst);
                continue;
            };
            let Instruction { op, position, .. } = self.function[inst];
            remark!(CALLS_REPLACED, position, "{} becomes operations", the(op));
            let handler = shared::take_handler(&mut end, inst);
            let mut expansion = Expansion::new(self.function, current, inst, handler);
            let (answer, outcome) = match plan {
                Plan::Method(recipe, class) => (expansion.follow(recipe, class), outcome(recipe)),
                Plan::Reading(offset, question) => {
                    (expansion.read_field(offset, question), Fallback::Returns)
                }
                Plan::Adapter(route, ty) => (expansion.follow_route(route, ty), Fallback::Returns),
                Plan::Variable(mode, usage) => {
                    (expansion.use_variable(mode, usage), Fallback::Returns)
                }
            };
            current = expansion.finish(answer, outcome, renamed);
        }
        self.function[current].terminator = end;
    }

    fn plan(&mut self, inst: Inst) -> Option<Plan<'a>> {
        let instruction = self.function[inst];
        match instruction.op {
            Op::CallVariable(mode, ty) => {
                Some(Plan::Variable(mode, VariableUse::of_call(mode, ty)?))
            }
            Op::CallDynamic(ty) if self.function.form == Form::Ssa => {
                let (method, offset) = self.function.locate(instruction.position);
                Some(Plan::Adapter(self.program.route(method, offset)?, ty))
            }
            Op::Call(method, _) => {
                let MethodBinding::Direct(class) = method.binding? else { return None };
                let recipe = table::find(MethodRef { class, ..method.reference })?;
                let remark = |reason: &_| {
                    let Instruction { op, position, .. } = instruction;
                    remark!(CALLS_KEPT, position, "{} stays: {reason}", the(op));
                };
                self.plan_recipe(recipe, &instruction).inspect_err(remark).ok()
            }
            _ => None,
        }
    }

    fn plan_recipe(
        &mut self,
        recipe: Recipe,
        call: &Instruction<'a>,
    ) -> Result<Plan<'a>, &'static str> {
        match recipe {
            Recipe::IsInstance | Recipe::Cast => {
                // A register may hold another class by then.
                let is_ssa = self.function.form == Form::Ssa;
                let class = is_ssa.then(|| *self.mirrors().get(call.args[0])?).flatten();
                match (class, recipe) {
                    (Some(_), _) => Ok(Plan::Method(recipe, class)),
                    (_, Recipe::IsInstance) if self.program.is_running() => {
                        Ok(Plan::Method(Recipe::Leaf(Helper::IsInstance), None))
                    }
                    _ => Err("its class is not known to be a constant"),
                }
            }
            Recipe::HotLeaf(_) if !self.program.is_running() => {
                Err("stored code is better off short")
            }
            Recipe::Reading(field, question) => {
                let offset =
                    self.program.offset_of(field).ok_or("only the runtime knows the field")?;
                Ok(Plan::Reading(offset, question))
            }
            Recipe::Leaf(_) | Recipe::Fill | Recipe::Requiring(_) | Recipe::Exact(_)
                if self.function.method.name == "<clinit>" =>
            {
                Err("code that runs once is better off short")
            }
            _ => Ok(Plan::Method(recipe, None)),
        }
    }

    fn mirrors(&mut self) -> &Table<'a, Value, Option<&'a Class<'a>>> {
        let function = &*self.function;
        self.mirrors.get_or_insert_with(|| {
            let mut mirrors = function.per_value(None);
            for instruction in function.order.iter().flat_map(|&block| function.instructions(block))
            {
                let class = match instruction.op {
                    Op::Mirror(class) => class.binding.and(Some(class)),
                    Op::Known(object) => object.mirrored.as_ref(),
                    _ => continue,
                };
                instruction.result.inspect(|&result| mirrors[result] = class);
            }
            mirrors
        })
    }
}

fn outcome(recipe: Recipe) -> Fallback {
    match recipe {
        Recipe::Exact(_) | Recipe::ToIntExact | Recipe::Requiring(_) | Recipe::Cast => {
            Fallback::Throws
        }
        _ => Fallback::Returns,
    }
}
