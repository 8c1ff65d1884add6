//! Which of the JDK's modules some code is likely to call.

use std::collections::BTreeSet;

use oatmill_classpath::ClassPath;
use oatmill_model::{ClassName, Slot};
use oatmill_oat::{OatFile, SlotKind};

/// Classes that lead to a module through a service, which no code names.
const PROVIDERS: [(&str, &str); 6] = [
    ("java/lang/management/ManagementFactory", "jdk.management"),
    ("java/nio/file/FileSystems", "jdk.zipfs"),
    ("java/util/spi/ToolProvider", "jdk.compiler"),
    ("javax/net/ssl/SSLContext", "jdk.crypto.ec"),
    ("javax/net/ssl/SSLSocketFactory", "jdk.crypto.ec"),
    ("javax/tools/ToolProvider", "jdk.compiler"),
];

pub(super) fn of(file: &OatFile, class_path: &ClassPath) -> Vec<String> {
    modules_of(named_outside(file), class_path).into_iter().map(str::to_owned).collect()
}

/// Code reaches whatever is outside its file through a slot.
pub(crate) fn named_outside(file: &OatFile) -> impl Iterator<Item = ClassName<'_>> {
    let naming_classes = [SlotKind::Class, SlotKind::Field, SlotKind::Method].into_iter();
    let slots =
        naming_classes.flat_map(|kind| file.slots(kind)).filter_map(|it| file.slot(it).ok());
    slots.filter_map(class_of).filter(|&name| file.class(name).is_none())
}

/// The modules that these classes are in, or lead to.
pub(crate) fn modules_of<'n>(
    names: impl Iterator<Item = ClassName<'n>>,
    class_path: &ClassPath,
) -> BTreeSet<&str> {
    let has_classes = |module| class_path.jdk().is_some_and(|jdk| jdk.has_classes(module));
    let modules = names.flat_map(|name| {
        let provider = PROVIDERS.iter().find(|(class, _)| class.as_bytes() == name.bytes());
        let provider = provider.map(|entry| entry.1).filter(|module| has_classes(module));
        [class_path.find(name).and_then(|class| class.module()), provider]
    });
    modules.flatten().collect()
}

fn class_of(slot: Slot<'_>) -> Option<ClassName<'_>> {
    match slot {
        Slot::Class { name, .. } => Some(name),
        Slot::Field { field, .. } => Some(field.class),
        Slot::Method { method, .. } => Some(method.class),
        Slot::String(_) | Slot::Dynamic { .. } | Slot::Validity | Slot::Counter(_) => None,
    }
}
