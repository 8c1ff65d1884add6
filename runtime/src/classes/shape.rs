//! Tells the collector what it needs of a class's instances, so that it knows no class by name.

use oatmill_classpath::link::LinkedClass;

use crate::classes::prelude::*;
use crate::ground::config::config;
use crate::memory::{Referent, Shape, Strength};

/// The direct subclasses of `Reference`. No other package can add one.
const REFERENCE_CLASSES: [(ClassName<'static>, Strength); 4] = [
    (ClassName::plain("java/lang/ref/SoftReference"), Strength::Soft),
    (ClassName::plain("java/lang/ref/WeakReference"), Strength::Weak),
    (ClassName::plain("java/lang/ref/FinalReference"), Strength::Final),
    (ClassName::plain("java/lang/ref/PhantomReference"), Strength::Phantom),
];

/// A loader keeps its classes alive, and a mirror its class.
const ANCHOR_CLASSES: [ClassName<'static>; 2] =
    [ClassName::plain("java/lang/ClassLoader"), ClassName::plain("java/lang/Class")];

pub(super) fn of_instances(record: RecordAddress, linked: &LinkedClass) -> Shape {
    let areas = linked.ancestry().map(|class| class.instance_fields().references.clone());
    let references = areas.flat_map(|area| area.step_by(Storage::Ref.size() as usize));
    let has_finalizer = linked.has_finalizer() && !config().disables_finalization;
    let is_anchor = |class: &LinkedClass| ANCHOR_CLASSES.contains(&class.class().name());
    Shape::of_instances(record, linked.instance_size(), references, referent(linked), has_finalizer)
        .anchoring(linked.ancestry().any(is_anchor))
}

fn referent(linked: &LinkedClass) -> Option<Referent> {
    // Each of these classes extends `Reference`, which extends `Object`.
    let kind = linked.ancestry().find(|class| class.depth() == 2)?;
    let &(_, strength) = REFERENCE_CLASSES.iter().find(|row| row.0 == kind.class().name())?;
    let reference = kind.superclass()?;
    Some(Referent {
        offset: offset(reference, "referent")?,
        strength,
        next: offset(reference, "next")?,
        discovered: offset(reference, "discovered")?,
        timestamp: offset(kind, "timestamp"),
    })
}

fn offset(linked: &LinkedClass, name: &str) -> Option<u32> {
    Some(linked.field_offset(linked.class().fields().find(|field| field.name() == name)?))
}
