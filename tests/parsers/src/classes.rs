//! Class files, DEX files, archives and the JDK's image.

use std::fs;

use oatmill_classpath::classfile::Attributes;
use oatmill_classpath::{Class, ClassEntry, ClassPath, Constants, Jdk, JdkImage, Method, Source};
use oatmill_frontends::{Hierarchy, Lookup, Subject, verify};
use oatmill_ir::Arena;
use oatmill_model::{CallKind, ClassName, FieldAccess, Resolver};

use crate::print;

/// A `java.lang.Object` without members, so that classes link without a JDK.
pub const OBJECT: &[u8] =
    b"\xca\xfe\xba\xbe\0\0\0\x3d\0\x03\x01\0\x10java/lang/Object\x07\0\x01\0\x21\0\x02\0\0\0\0\0\0\0\0\0\0";

/// So many items of each table are read, whether or not code names them.
const CONSTANTS: u16 = 80;

/// A part of a class path: a class file, a DEX file or an archive. It counts if a class loads.
pub fn class_path(bytes: &[u8]) -> bool {
    let source =
        |bytes: &[u8]| Source::Memory { name: "memory".into(), bytes: bytes.to_vec().into() };
    ClassPath::open(None, &[source(bytes)], &[source(OBJECT)]).is_ok_and(|path| explore(&path))
}

/// A JDK's `lib/modules`.
pub fn jimage(bytes: &[u8]) -> bool {
    let home = tempfile::tempdir().expect("a temporary folder can be made");
    fs::create_dir(home.path().join("lib")).expect("it is ours");
    fs::write(home.path().join("lib/modules"), bytes).expect("it is ours");
    let has_object = JdkImage::open(home.path()).and_then(|image| image.object()).is_ok();
    let path = Jdk::open(home.path())
        .and_then(|jdk| ClassPath::open(Some(jdk), &[Source::AllModules], &[]));
    path.is_ok_and(|path| explore(&path)) && has_object
}

/// The hierarchy as the compiler or as the runtime sees it, by what it says of a missing class.
struct Classes<'a> {
    path: &'a ClassPath,
    missing: Lookup<'static>,
}

impl Hierarchy for Classes<'_> {
    fn find(&self, name: ClassName<'_>) -> Lookup<'_> {
        self.path.link(name).map_or(self.missing, |class| Lookup::Found(class))
    }
}

fn explore(path: &ClassPath) -> bool {
    let mut loads = false;
    for (input, class) in path.inputs().filter_map(|input| Some((input, input.load().ok()?))) {
        loads = true;
        let linked = path.link(class.name()).ok().map(AsRef::as_ref);
        for missing in [Lookup::Unknown, Lookup::Absent] {
            verify(Subject { class, linked, is_hidden: false }, &Classes { path, missing });
        }
        read_tables(class);
        let hidden = class.hidden_classes().iter().flat_map(|hidden| hidden.methods());
        class.methods().chain(hidden).for_each(|method| translate(input, method));
        if let Some(resolver) = class.methods().next().map(|method| input.resolver(method)) {
            class.fields().for_each(|it| _ = resolver.field(it.reference(), FieldAccess::Put));
        }
    }
    loads
}

fn read_tables(class: &Class) {
    let members =
        class.fields().map(|it| it.metadata()).chain(class.methods().map(|it| it.metadata()));
    members.chain([class.metadata()]).flatten().for_each(reflect);
    class.fields().for_each(|field| _ = field.initial_value());
    class.reassigns_finals();
    for index in 0..CONSTANTS {
        match class.constants() {
            Constants::Jvm(pool) => {
                _ = (pool.constant(index), pool.field(index));
                _ = (pool.method(index), pool.call_site(index));
            }
            Constants::Dex(file) => {
                let index = index.into();
                _ = (file.field(index), file.method(index), file.call_site(index));
            }
        }
    }
}

fn reflect(attributes: Attributes<'_>) {
    _ = (attributes.signature(), attributes.classes("Exceptions"), attributes.inner_classes());
    _ = (attributes.enclosure(), attributes.parameters(), attributes.record_components());
    attributes.has_annotation("Ljava/lang/Deprecated;");
}

/// What a front end accepts must be valid IR.
fn translate(host: ClassEntry<'_>, method: Method<'_>) {
    let resolver = host.resolver(method);
    _ = CallKind::ALL.map(|kind| resolver.method(method.reference(), kind, None));
    let Ok(Some(code)) = method.code() else { return };
    let listing = oatmill_frontends::listing::list(code).unwrap_or_default();
    let arena = Arena::new();
    match oatmill_frontends::build(&arena, method.class(), method) {
        Ok(function) => {
            if let Err(error) = oatmill_ir::verify(&function) {
                panic!("{error}\n{function}");
            }
            if let Some(line) = listing.lines.get(listing.lines.len() / 2) {
                code.line(line.position);
                oatmill_frontends::null_pointer_message(method, line.position);
            }
        }
        Err(rejection) => print(rejection),
    }
}
