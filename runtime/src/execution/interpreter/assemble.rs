//! Gives values their registers, and packs steps into a program.
//!
//! A value that lives within one straight run of steps borrows a register until its last use. Any
//! other has its own. References and numbers never share one.

use std::num::NonZeroU32;
use std::sync::OnceLock;

use oatmill_ir::{ArenaVec, Block, Function, Op, Table, Value};
use oatmill_model::{Kind, Storage};

use super::frame::{HEADER_WORDS, MAX_EXTENT, Register};
use super::hotness::Hotness;
use super::instruction::{CALL_ARGUMENTS, Instruction, Opcode, PASS_ARGUMENTS};
use super::program::{Fork, Origin, Program, Switch};
use super::select::{Selection, Step};
use super::site::Sites;
use crate::classes::Method;

/// Returns `None` if there are too few registers.
pub(super) fn assemble<'a>(
    method: Method,
    function: &Function<'a>,
    mut selection: Selection<'a>,
) -> Option<Program> {
    drop_unread_constants(function, &mut selection);
    let (registers, is_reference) = allocate(function, &selection)?;
    let mut starts = function.per_block(0);
    selection.labels.iter().for_each(|&(block, start)| starts[block] = start as i32);

    let mut code = Vec::with_capacity(selection.steps.len());
    let mut origins = Vec::with_capacity(selection.steps.len());
    let (mut switches, mut sites) = (Vec::new(), Sites::default());
    let (mut most_arguments, mut unpassed) = (0, [].iter());
    for (step, index) in selection.steps.iter().zip(0..) {
        let &Step { source, mut data, .. } = step;
        let opcode = match (step.opcode, selection.steps.get(index as usize + 1)) {
            (Opcode::AddWith, Some(Step { opcode: Opcode::Loop, .. })) => Opcode::AddAndLoop,
            (opcode, _) => opcode,
        };
        let register = |value: Option<&Value>| value.map_or(Register::SCRATCH, |&it| registers[it]);
        let mut result = register(source.result.as_ref());
        let mut operands = [0, 1].map(|place| register(source.args.get(place)));
        let mut storage = Storage::Ref;
        match source.op {
            Op::Call(..) | Op::CallDynamic(_) | Op::CallVariable(..) => {
                unpassed = source.args.get(CALL_ARGUMENTS..).unwrap_or_default().iter();
                most_arguments = most_arguments.max(source.args.len());
            }
            Op::Get(field) | Op::Put(field, _) => {
                storage = field.reference.ty.storage();
                if field.access.is_static() {
                    operands = [Register::STATICS, operands[0]];
                }
            }
            Op::String(_) | Op::Mirror(_) => operands[0] = Register::STATICS,
            Op::ArrayStore(_, _) => result = register(source.args.get(2)),
            _ if opcode == Opcode::Pass => {
                data = Instruction::pack_arguments([(); _].map(|()| register(unpassed.next())));
            }
            _ => {}
        }
        let distance = |target: Block| starts[target] - index;
        match step.target {
            Some(default) if opcode == Opcode::Switch => {
                data = switches.len() as u64;
                let cases = step.cases.iter().map(|case| (case.key, distance(case.edge.target)));
                switches.push(Switch::new(cases, distance(default)));
            }
            Some(target) => data |= u64::from(distance(target).cast_unsigned()),
            None => {}
        }
        code.push(Instruction::new(opcode, storage, [result, operands[0], operands[1]], data));
        origins.push(Origin {
            position: source.position.0,
            handler: step.handler.and_then(|handler| NonZeroU32::new(starts[handler] as u32)),
            subject: sites.add(source.op).or(step.fork.map(Fork::pack)).unwrap_or(u32::MAX),
        });
    }
    sites.shrink_to_fit();
    let extent = is_reference.len() + HEADER_WORDS + most_arguments + PASS_ARGUMENTS;
    Some(Program {
        method,
        code: code.into(),
        size: is_reference.len(),
        extent: (extent <= MAX_EXTENT).then_some(extent)?,
        switches: switches.into(),
        origins: origins.into(),
        sites,
        is_reference: is_reference.into(),
        liveness: OnceLock::new(),
        hotness: Hotness::default(),
        study: <_>::default(),
        profile: OnceLock::new(),
        source_map: OnceLock::new(),
    })
}

/// Those that have become immediates wherever they were used.
pub(super) fn drop_unread_constants<'a>(function: &Function<'a>, selection: &mut Selection<'a>) {
    let mut is_read = function.per_value(false);
    selection.steps.iter().flat_map(|step| step.source.args).for_each(|&arg| is_read[arg] = true);
    let mut labels = selection.labels.iter_mut().peekable();
    let (mut index, mut kept) = (0, 0);
    selection.steps.retain(|step| {
        while let Some((_, start)) = labels.next_if(|(_, start)| *start == index) {
            *start = kept;
        }
        let is_kept =
            step.opcode != Opcode::Const || step.source.result.is_some_and(|it| is_read[it]);
        (index, kept) = (index + 1, kept + usize::from(is_kept));
        is_kept
    });
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Life {
    Unseen,
    /// It is assigned before it is read, and appears in one run only, between these steps.
    Brief {
        first: usize,
        last: usize,
    },
    Lasting,
}

pub(super) fn lives<'a>(
    function: &Function<'a>,
    selection: &Selection<'a>,
) -> Table<'a, Value, Life> {
    let mut lives = function.per_value(Life::Unseen);
    function[Block::ENTRY].params.iter().for_each(|&param| lives[param] = Life::Lasting);
    let mut labels = selection.labels.iter().map(|label| label.1).peekable();
    let mut run = 0;
    for (index, step) in selection.steps.iter().enumerate() {
        while let Some(start) = labels.next_if_eq(&index) {
            run = start;
        }
        let reads = step.source.args.iter().map(|&arg| (arg, false));
        for (value, is_assigned) in reads.chain(step.source.result.map(|result| (result, true))) {
            lives[value] = match lives[value] {
                Life::Unseen if is_assigned => Life::Brief { first: index, last: index },
                Life::Brief { first, last } if last >= run => Life::Brief { first, last: index },
                _ => Life::Lasting,
            };
        }
    }
    lives
}

/// Each value's register, and whether each register is for references.
pub(super) fn allocate<'a>(
    function: &Function<'a>,
    selection: &Selection<'a>,
) -> Option<(Table<'a, Value, Register>, Vec<bool>)> {
    let mut lives = lives(function, selection);
    let mut registers = function.per_value(Register::SCRATCH);
    let mut is_reference = vec![false; HEADER_WORDS];
    let mut fresh = |value: Value| {
        is_reference.push(function.kind(value) == Kind::Ref);
        (is_reference.len() - 1).try_into().ok().map(Register)
    };
    for &param in &function[Block::ENTRY].params {
        registers[param] = fresh(param)?;
    }
    let mut free = [(); 2].map(|()| ArenaVec::new_in(function.arena));
    let pool = |value: Value| usize::from(function.kind(value) == Kind::Ref);
    for (index, step) in selection.steps.iter().enumerate() {
        // A step reads before it writes, so its result may take the register of an argument.
        let args = step.source.args.iter().filter(|&&arg| Some(arg) != step.source.result);
        for &value in args.chain(&step.source.result) {
            if registers[value] == Register::SCRATCH {
                let borrowed = (lives[value] != Life::Lasting).then(|| free[pool(value)].pop());
                registers[value] = borrowed.flatten().or_else(|| fresh(value))?;
            }
            if matches!(lives[value], Life::Brief { last, .. } if last == index) {
                lives[value] = Life::Unseen;
                free[pool(value)].push(registers[value]);
            }
        }
    }
    Some((registers, is_reference))
}
