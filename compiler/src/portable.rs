//! Compiles classes to code that rests on nothing but their own bytes (`docs/learning.md`).
//!
//! This is internal to oatmill and makes no promise of stability.

use std::path::{Path, PathBuf};

use oatmill_classpath::{AccessFlags, Class, Lambda, Method};
use oatmill_ir::{Arena, Function, Op, Program};
use oatmill_model::{
    CallKind, ClassName, FieldAccess, FieldBinding, FieldRef, MethodBinding, MethodRef, Resolver,
};
use oatmill_oat::{Blob, CodeOptions, Header, Input, Linker, OwnThread, Role};

use crate::arenas::Arenas;
use crate::fault::contain;
use crate::jit::make_counted;
use crate::worker::Worker;
use crate::{BUILD, Error, Options, Target};

/// A file of portable code in the making.
pub struct Pack<'t> {
    target: &'t Target,
    options: Options,
    linker: Linker,
    arenas: Arenas,
    /// The sum of its classes' digests.
    digest: u128,
}

impl<'t> Pack<'t> {
    /// One without a class.
    pub fn new(target: &'t Target) -> Self {
        let options = Options { quick: true, ..Options::default() };
        Self {
            target,
            options,
            linker: Linker::new(target.isa()),
            arenas: Arenas::new(),
            digest: 0,
        }
    }

    /// Compiles classes of distinct names. One that cannot be is left to the interpreter, which
    /// knows what to throw. The methods that have run lie together, so a run brings in fewer pages.
    pub fn add<'c>(
        &mut self,
        classes: impl IntoIterator<Item = &'c Class>,
        has_run: impl Fn(MethodRef<'_>) -> bool,
    ) {
        let (mut worker, mut idle) = (Worker::new(&self.options, [self.target]), Vec::new());
        for class in classes {
            let compile = || compile_class(&mut worker, &mut self.arenas, class);
            let Ok(Some((digest, conditions, blobs))) = contain(compile) else { continue };
            for blob in blobs {
                if has_run(blob.method()) { self.linker.add(&blob) } else { idle.push(blob) }
            }
            self.linker.certify(class.name(), digest, &conditions);
            self.digest = self.digest.wrapping_add(digest);
        }
        idle.iter().for_each(|blob| self.linker.add(blob));
    }

    /// What tells it from a pack of other classes, unless it has none.
    pub fn digest(&self) -> Option<u128> {
        Some(self.digest).filter(|&digest| digest != 0)
    }

    /// Writes it to `path`. `library` is what to call its classes' origin.
    pub fn write(self, path: &Path, library: PathBuf) -> Result<(), Error> {
        let header = Header {
            compiler_build: BUILD.to_owned(),
            cpu_features: self.target.features(),
            options: CodeOptions {
                summary: "portable".into(),
                has_profile: false,
                is_portable: true,
            },
            inputs: vec![Input { role: Role::Input, path: library, hash: self.digest }],
        };
        let linked = self.linker.finish(&header, &OwnThread);
        let linked = linked.map_err(|error| Error::Link(error.to_string()))?;
        linked.write(path).map_err(|cause| Error::Output { path: path.into(), cause })
    }
}

/// Its digest, the conditions on which it is valid, and the code of its methods and lambdas.
fn compile_class(
    worker: &mut Worker<'_>,
    arenas: &mut Arenas,
    host: &Class,
) -> Option<(u128, Vec<u8>, Vec<Blob>)> {
    // Its name could be that of another class's lambda.
    if Lambda::host_name(host.name()).is_some() || host.check_format().is_err() {
        return None;
    }
    // The verifier decides on DEX where it is loaded, before any of its code runs.
    let conditions =
        if host.is_dex() { Vec::new() } else { oatmill_frontends::conditions_of(host)? };
    let mut blobs = Vec::new();
    for class in [host].into_iter().chain(host.hidden_classes().iter().map(|it| &**it)) {
        let offsets = class.own_field_offsets();
        for method in class.methods().filter(|method| method.has_code()) {
            let size = method.code().ok()??.bytes().len() as u32;
            let program = OwnBytes { method, offsets: offsets.as_deref() };
            let blob = compile_method(worker, arenas.get(size), &program, size);
            arenas.renew(size);
            blobs.push(blob?);
        }
    }
    (!blobs.is_empty()).then_some((host.digest(), conditions, blobs))
}

fn compile_method(
    worker: &mut Worker<'_>,
    arena: &Arena,
    program: &OwnBytes<'_>,
    size: u32,
) -> Option<Blob> {
    let build = || oatmill_frontends::build(arena, program.method.class(), program.method);
    let mut function = worker.runner.build(arena, build).ok()?;
    if program.writes_final_unduly(&function) {
        return None;
    }
    make_counted(&mut function);
    let mut blob = worker.compile_function(function, program, size).ok()?.pop()?;
    blob.mark_unproven();
    Some(blob)
}

/// Binds what is the same for every loader, and asks none.
struct OwnBytes<'a> {
    method: Method<'a>,
    /// Those of its class's instance fields, if that extends `Object`.
    offsets: Option<&'a [u32]>,
}

impl OwnBytes<'_> {
    /// Whether it may write a final field that only an initialiser may. All of a class's methods
    /// share one slot for that field, so the runtime could not tell them apart.
    fn writes_final_unduly(&self, function: &Function<'_>) -> bool {
        let is_barred = |reference: FieldRef<'_>| {
            self.method.class().find_field(reference.name, reference.ty).is_some_and(|field| {
                field.flags().contains(AccessFlags::FINAL) && !self.method.can_write_final(*field)
            })
        };
        let mut all = function.order.iter().flat_map(|&block| function.instructions(block));
        all.any(|it| matches!(it.op, Op::Put(field, _) if is_barred(field.reference)))
    }
}

impl Resolver for OwnBytes<'_> {
    fn field(&self, reference: FieldRef<'_>, access: FieldAccess) -> Option<FieldBinding<'_>> {
        let class = Some(self.method.class()).filter(|class| class.name() == reference.class)?;
        let (offsets, field) = (self.offsets?, class.find_field(reference.name, reference.ty)?);
        let is_final = field.flags().contains(AccessFlags::FINAL);
        let may_write = !is_final || self.method.can_write_final(*field);
        (!field.is_static() && !access.is_static() && (may_write || !access.is_put())).then(|| {
            FieldBinding {
                holder: class.name(),
                offset: offsets[field.index() as usize],
                is_volatile: field.flags().contains(AccessFlags::VOLATILE),
                is_final,
                record: None,
            }
        })
    }

    fn method(
        &self,
        method: MethodRef<'_>,
        kind: CallKind,
        names_interface: Option<bool>,
    ) -> Option<MethodBinding<'_>> {
        let is_root = self.offsets.is_some()
            && (method.class, kind) == (ClassName::OBJECT, CallKind::Special)
            && method.name == "<init>"
            && method.ty.text() == "()V";
        (is_root && names_interface != Some(true))
            .then_some(MethodBinding::Direct(ClassName::OBJECT))
    }
}

impl Program for OwnBytes<'_> {}
