//! Objects that go, in the frame states that have them.

use oatmill_ir::{
    ArenaVec, Assumption, FrameState, Function, Inst, Instruction, Op, Source, StateItem, Table,
    Value,
};

use super::escapes::{Blueprint, Objects};

/// Has an `assume` describe each object that goes, and take the `registers` of its slots in its place.
pub(super) fn describe_objects<'a>(
    function: &mut Function<'a>,
    inst: Inst,
    objects: &Objects<'a>,
    registers: &Table<'a, Value, &'a [Value]>,
) {
    let (arena, instruction) = (function.arena, function[inst]);
    let Op::Assume(&Assumption { fact, state }) = instruction.op else { return };
    if instruction.args.iter().all(|&arg| objects.family(arg).is_none()) {
        return;
    }
    let mut items = ArenaVec::from_iter_in(state.0.iter().copied(), arena);
    let earlier = items.iter().filter(|item| item.starts_object()).count();
    let (mut args, mut gone) = (ArenaVec::new_in(arena), ArenaVec::new_in(arena));
    let sources =
        items.iter_mut().filter(|it| it.takes_argument()).filter_map(|it| it.source_mut());
    for (source, &arg) in sources.zip(instruction.args) {
        if objects.family(arg).is_none() {
            args.push(arg);
            continue;
        }
        let place = gone.iter().position(|&known| known == arg).unwrap_or_else(|| {
            gone.push(arg);
            gone.len() - 1
        });
        *source = Source::Object((earlier + place) as u32);
    }
    for object in gone {
        items.push(match objects.blueprint(object).expect("it would have had to stay") {
            Blueprint::New(class, length) => {
                StateItem::Object { class, length, locks: objects.locks_at(inst, object) }
            }
            Blueprint::Box(class) => StateItem::Box(class),
        });
        let slots = objects.slots(object);
        items.extend(slots.map(|slot| StateItem::Slot(slot.key, slot.storage, Source::Argument)));
        args.extend_from_slice_copy(registers[object]);
    }
    let assumption = arena.alloc(Assumption { fact, state: FrameState(items.into_bump_slice()) });
    function[inst] =
        Instruction { op: Op::Assume(assumption), args: args.into_bump_slice(), ..instruction };
}
