//! Packs `.oat.index`.

use std::iter::once;
use std::mem::replace;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::program::{Method, Program};
use super::strings::Strings;
use super::text::Text;
use super::{LinkError, offset, places};
use crate::elf::index_section;
use crate::packing::{GroupWriter, distance};
use crate::schema::{
    BodyRow, ClassRow, DetailRow, HeaderRow, InlinedMethodRow, InlineeRow, InputRow, LineRow,
    MethodRow, PAGE_SIZE, PageRow, PartRow,
};

/// `order` is what [`sort_methods`] gave.
pub(super) fn pack(
    (header, inputs): (HeaderRow, Vec<InputRow>),
    program: &Program,
    certificates: &FxHashMap<u32, [u32; 2]>,
    order: &[usize],
    text: &Text,
    strings: &Strings,
) -> Result<Vec<u8>, LinkError> {
    let (details, lines) = details(program, order)?;
    let (methods, places) = (&program.methods, places(order));
    let number = |string: u32| strings.numbers[string as usize];

    let mut group = GroupWriter::new();
    group.table(once(header));
    group.table(inputs.into_iter());
    group.table(strings.ranges.iter().copied());
    group.table(order.chunk_by(|&a, &b| methods[a].class == methods[b].class).map(|class| {
        let first = &methods[class[0]];
        let [digest, conditions] =
            certificates.get(&first.class).map_or([0; 2], |it| it.map(number));
        ClassRow {
            digest,
            conditions,
            name: number(first.class),
            slot: first.class_slot,
            first_method: places[class[0]],
            is_unproven: first.is_unproven.into(),
        }
    }));
    group.table(order.iter().map(|&index| MethodRow {
        name: number(methods[index].name),
        ty: number(methods[index].ty),
        tables: methods[index].tables,
        tier: methods[index].tier as u32,
        shares_code: (program.body(&methods[index]).users > 1).into(),
        ..MethodRow::default()
    }));
    group.table(
        program
            .bodies
            .iter()
            .map(|body| BodyRow { method: places[body.method as usize], ..BodyRow::default() }),
    );
    // A run decodes tens of thousands of slots, in no order.
    group.fixed_table(program.slots.iter().map(|slot| slot.renumber(&strings.numbers)));
    group.table(text.thunks.iter().map(|thunk| thunk.row));
    group.table(program.inlined_methods.iter().map(|row| {
        let [class, name, ty] = [row.class, row.name, row.ty].map(number);
        InlinedMethodRow { class, name, ty }
    }));
    group.table(details.iter().copied());
    group.table(lines.iter().copied());
    group.table(strings.joined.iter().copied());
    group.table(strings.parts.iter().map(|&part| PartRow { string: number(part) }));
    group.table(strings.constants.iter().copied());
    group.table(strings.blocks.iter().copied());
    let bodies = &program.bodies;
    group.table((0..=bodies.last().map_or(0, |last| last.address / PAGE_SIZE)).map(|page| {
        PageRow {
            bodies_before: bodies.partition_point(|body| body.address < page * PAGE_SIZE) as u32,
        }
    }));
    group.table(order.iter().zip(0..).flat_map(|(&index, method)| {
        let Range { start, end } = methods[index].inlinees;
        let own = program.inlinees[start as usize..end as usize].iter();
        own.map(move |&fingerprint| InlineeRow { method, fingerprint })
    }));
    Ok(index_section(group.finish()))
}

fn details(
    program: &Program,
    order: &[usize],
) -> Result<(Vec<DetailRow>, Vec<LineRow>), LinkError> {
    let mut lines = Vec::new();
    let details = order.iter().map(|&index| {
        let method @ &Method { bytecode_size, lines: Range { start, end }, .. } =
            &program.methods[index];
        let mut own = program.lines[start as usize..end as usize].iter().copied();
        let first_line = own.next().unwrap_or(0);
        let mut last = first_line;
        lines.extend(own.map(|line| LineRow { step: distance(replace(&mut last, line), line) }));
        let literal_size = program.body(method).literal_size;
        Ok(DetailRow { bytecode_size, literal_size, first_line, lines_end: offset(lines.len())? })
    });
    Ok((details.collect::<Result<_, _>>()?, lines))
}

/// The indexes of the methods by class, name and type.
pub(super) fn sort_methods(program: &Program) -> Vec<usize> {
    let (methods, strings) = (&program.methods, &program.strings);
    // Class names have long common prefixes, so they are compared per class and not per method.
    let mut by_class: Vec<_> = (0..methods.len()).collect();
    by_class.sort_by_key(|&index| methods[index].class_slot);
    let mut groups: Vec<_> =
        by_class.chunk_by_mut(|&a, &b| methods[a].class == methods[b].class).collect();
    groups.sort_unstable_by_key(|group| strings.get(methods[group[0]].class));

    for group in &mut groups {
        group.sort_unstable_by_key(|&index| {
            [methods[index].name, methods[index].ty].map(|id| strings.get(id))
        });
    }
    groups.iter().flat_map(|group| group.iter().copied()).collect()
}
