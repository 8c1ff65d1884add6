//! Packs `.oat.index` and `.oat.tables`.

use std::iter::once;

use super::resolve::Program;
use super::text::Text;
use super::{LinkError, offset, places};
use crate::blob::Part;
use crate::elf::{FORMAT_VERSION, MAGIC};
use crate::interner::Interner;
use crate::packing::GroupWriter;
use crate::schema::{BodyRow, ClassRow, HeaderRow, InputRow, MethodRow, StringRow};

/// Returns the index and the method tables.
pub(super) fn pack(
    (header, inputs): (HeaderRow, Vec<InputRow>),
    program: &Program<'_>,
    text: &Text,
    strings: &[StringRow],
) -> Result<(Vec<u8>, Vec<u8>), LinkError> {
    let (tables, table_offsets) = share_tables(program)?;
    let (classes, order) = sort_methods(program);
    let places = places(&order);

    let mut group = GroupWriter::new();
    group.table(once(header));
    group.table(inputs.into_iter());
    group.table(strings.iter().copied());
    group.table(classes.into_iter());
    group.table(order.iter().map(|&index| {
        let method = &program.methods[index];
        MethodRow {
            name: method.name,
            ty: method.ty,
            body: method.body,
            tables: table_offsets[index],
            bytecode_size: method.bytecode_size,
        }
    }));
    group.table(program.bodies.iter().zip(&text.body_addresses).map(|(body, &address)| {
        let blob = program.blob(body);
        let literal_size = blob.body().len() as u32 - blob.code_size;
        let method = places[body.method as usize];
        BodyRow { address, code_size: blob.code_size, literal_size, method }
    }));
    group.table(program.slots.iter().copied());
    group.table(text.thunks.iter().map(|thunk| thunk.row));
    group.table(program.inlined_methods.iter().copied());
    Ok(([MAGIC, &FORMAT_VERSION.to_le_bytes(), group.finish()].concat(), tables))
}

/// The distinct tables end to end, and the offset of each method's.
fn share_tables(program: &Program<'_>) -> Result<(Vec<u8>, Vec<u32>), LinkError> {
    let mut tables = Interner::default();
    let mut callees = GroupWriter::new();
    let offsets = program.methods.iter().map(|method| {
        let own = method.blob.part(Part::Tables);
        let id = if method.callees.is_empty() {
            tables.intern_hashed(own, method.blob.tables_hash)
        } else {
            callees.restart();
            callees.table(program.callees[method.callees.clone()].iter().copied());
            tables.intern(&[own, callees.finish()].concat())
        };
        offset(tables.range(id).start)
    });
    let offsets = offsets.collect::<Result<_, _>>()?;
    Ok((tables.into_items(), offsets))
}

/// The classes by name, and the indexes of the methods by class, name and type.
fn sort_methods(program: &Program<'_>) -> (Vec<ClassRow>, Vec<usize>) {
    let (methods, strings) = (&program.methods, &program.strings);
    // Class names have long common prefixes, so they are compared per class and not per method.
    let mut by_class: Vec<_> = (0..methods.len()).collect();
    by_class.sort_by_key(|&index| methods[index].class_slot);
    let mut groups: Vec<_> =
        by_class.chunk_by_mut(|&a, &b| methods[a].class == methods[b].class).collect();
    groups.sort_unstable_by_key(|group| strings.get(methods[group[0]].class));

    let (mut classes, mut order) = (Vec::new(), Vec::with_capacity(methods.len()));
    for group in groups {
        group.sort_unstable_by_key(|&index| {
            [methods[index].name, methods[index].ty].map(|id| strings.get(id))
        });
        let method = &methods[group[0]];
        let first_method = order.len() as u32;
        classes.push(ClassRow { name: method.class, slot: method.class_slot, first_method });
        order.extend_from_slice(group);
    }
    (classes, order)
}
