//! Hand-assembled methods for every instruction set.

use std::path::{Path, PathBuf};

use oatmill_model::{
    CallKind, ClassName, FieldAccess, FieldRef, FieldType, Helper, Isa, MethodRef, MethodType,
    Mutf8, Slot,
};
use oatmill_oat::{
    Blob, BlobBuilder, CodeOptions, Form, Frame, Header, Input, OatFile, Relocation,
    RelocationTarget, Role, Site, SiteKind, Tier, link,
};
use tempfile::TempDir;

/// Parses `a/B.name(I)V`.
pub(crate) fn method(text: &str) -> MethodRef<'_> {
    let (class, member) = text.split_once('.').unwrap();
    let (name, ty) = member.split_at(member.find('(').unwrap());
    let ty = MethodType::parse(Mutf8::plain(ty)).unwrap();
    MethodRef { class: ClassName::plain(class), name: Mutf8::plain(name), ty }
}

pub(crate) fn static_slot(text: &str) -> Slot<'_> {
    Slot::bound_method(method(text), CallKind::Static)
}

pub(crate) fn class_slot(name: &str) -> Slot<'_> {
    Slot::Class { name: ClassName::plain(name), referrer: None }
}

/// Every variant, with and without its optional parts, in no order of kind.
pub(crate) fn all_slots() -> [Slot<'static>; 8] {
    let referrer = ClassName::plain("a/Main");
    let ty = FieldType::parse(Mutf8::plain("[J")).unwrap();
    let field = FieldRef { class: ClassName::plain("b/Far"), name: Mutf8::plain("x"), ty };
    [
        Slot::Dynamic { host: method("a/Main.run()V"), offset: 70_000 },
        Slot::String(Mutf8::plain("")),
        Slot::Method {
            names_interface: None,
            method: method("b/Far.g(I)I"),
            kind: CallKind::Interface,
            referrer: Some(referrer),
        },
        Slot::Class { name: ClassName::plain("[I"), referrer: Some(referrer) },
        Slot::Field { field, access: FieldAccess::PutStatic, referrer },
        Slot::String(Mutf8(b"\x1b\xc0\x80\xed\xa0\x80")),
        static_slot("b/Far.h()V"),
        class_slot("b/Far"),
    ]
}

pub(crate) fn call_site(native_pc: u32, bytecode_pc: u32) -> Site {
    Site { native_pc, kind: SiteKind::Call, bytecode_pc, handler: None }
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// A method being assembled.
pub(crate) struct Code<'a> {
    isa: Isa,
    bytes: Vec<u8>,
    relocations: Vec<Relocation<'a>>,
    sites: Vec<(Site, &'a [u32])>,
    literal: &'a [u8],
    alignment: u32,
}

impl<'a> Code<'a> {
    pub(crate) fn new(isa: Isa) -> Self {
        Self { isa, bytes: vec![], relocations: vec![], sites: vec![], literal: &[], alignment: 1 }
    }

    pub(crate) fn raw(mut self, bytes: &[u8]) -> Self {
        self.bytes.extend(bytes);
        self
    }

    fn refer(
        mut self,
        (bytes, field, form): (Vec<u8>, u32, Form),
        target: RelocationTarget<'a>,
    ) -> Self {
        self.relocations.push(Relocation { offset: self.bytes.len() as u32 + field, form, target });
        self.raw(&bytes)
    }

    /// A call, without its site.
    pub(crate) fn call(self, target: RelocationTarget<'a>) -> Self {
        let encoding = match self.isa {
            Isa::X86_64 => (vec![0xe8, 0, 0, 0, 0], 1, Form::X86Relative),
            Isa::Aarch64 => (words(&[0x9400_0000]), 0, Form::Aarch64Branch),
            Isa::Riscv64 => (words(&[0x0000_0097, 0x0000_80e7]), 0, Form::RiscvPair),
            Isa::S390x => (vec![0xc0, 0xe5, 0, 0, 0, 0], 2, Form::S390xRelative),
        };
        self.refer(encoding, target)
    }

    /// Puts an address in a register.
    pub(crate) fn address(self, target: RelocationTarget<'a>) -> Self {
        let encoding = match self.isa {
            Isa::X86_64 => (vec![0x48, 0x8d, 0x35, 0, 0, 0, 0], 3, Form::X86Relative),
            Isa::Aarch64 => (words(&[0x9000_0001, 0x9100_0021]), 0, Form::Aarch64PagePair),
            Isa::Riscv64 => (words(&[0x0000_0597, 0x0005_8593]), 0, Form::RiscvPair),
            Isa::S390x => (vec![0xc0, 0x30, 0, 0, 0, 0], 2, Form::S390xRelative),
        };
        self.refer(encoding, target)
    }

    pub(crate) fn ret(self) -> Self {
        let returns: [&[u8]; 4] =
            [&[0xc3], &[0xc0, 0x03, 0x5f, 0xd6], &[0x82, 0x80], &[0x07, 0xfe]];
        let bytes = returns[self.isa as usize];
        self.raw(bytes)
    }

    /// Adds a site here.
    pub(crate) fn site(mut self, kind: SiteKind, handler: Option<u32>, roots: &'a [u32]) -> Self {
        let site = call_site(self.bytes.len() as u32, 3 * self.sites.len() as u32);
        self.sites.push((Site { kind, handler, ..site }, roots));
        self
    }

    /// Takes the address of literal data, for which the method is aligned.
    pub(crate) fn literal(self, literal: &'a [u8], alignment: u32) -> Self {
        Self { literal, alignment, ..self }.address(RelocationTarget::Literal(0))
    }

    pub(crate) fn finish(self, name: &str) -> Blob {
        let mut builder = BlobBuilder::new(self.isa);
        let frame_size = if self.sites.is_empty() { 0 } else { 32 };
        builder.start(&self.bytes, 1, Frame { size: frame_size, roots_offset: frame_size / 4 });
        builder.pc_table(&self.sites.iter().map(|&(site, _)| site).collect::<Vec<_>>(), &[]);
        builder.gc_map(self.sites.iter().map(|&(_, roots)| roots));
        for mut relocation in self.relocations {
            if let RelocationTarget::Literal(offset) = &mut relocation.target {
                *offset = builder.literal(self.literal, self.alignment);
            }
            builder.relocations([relocation]);
        }
        builder.finish(method(name), Tier::Optimized, name.len() as u32)
    }
}

/// A small program that has one of everything.
pub(crate) fn sample(isa: Isa) -> Vec<Blob> {
    let main = Code::new(isa)
        .address(RelocationTarget::Slot(all_slots()[5]))
        .call(RelocationTarget::Method(static_slot("a/Leaf.get()I")))
        .site(SiteKind::Call, None, &[])
        .call(RelocationTarget::Method(static_slot("b/Far.h()V")))
        .site(SiteKind::Call, Some(0), &[0, 40])
        .site(SiteKind::NullFault, None, &[])
        .literal(b"0123456789", 16)
        .call(RelocationTarget::Helper(Helper::Throw))
        .site(SiteKind::Call, None, &[1]);
    let slots = all_slots()
        .into_iter()
        .fold(Code::new(isa), |code, slot| code.address(RelocationTarget::Slot(slot)));
    vec![
        main.finish("a/Main.run()V"),
        Code::new(isa).ret().finish("a/Leaf.get()I"),
        Code::new(isa).ret().finish("a/Leaf.é\\\x1b(La/Main;)V"),
        slots.ret().finish("a/Main.<clinit>()V"),
    ]
}

/// Methods with names of about 1 KB, and with enough sites for several blocks of a table.
pub(crate) fn library(isa: Isa, methods: usize) -> Vec<Blob> {
    let ty = format!("(Lp/{};)V", "Long".repeat(250));
    let blob = |index| {
        let code = (0..index % 3 * 20).fold(Code::new(isa), |code, _| {
            code.call(RelocationTarget::Helper(Helper::Throw)).site(SiteKind::Call, None, &[2])
        });
        code.ret().finish(&format!("p/C{}.m{index}{ty}", index / 10))
    };
    (0..methods).map(blob).collect()
}

/// A committed file in this version of the format.
pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/oat").join(name)
}

pub(crate) fn header() -> Header {
    Header {
        compiler_build: "build".into(),
        cpu_features: String::new(),
        options: CodeOptions { summary: "opt=default".into(), ..CodeOptions::default() },
        inputs: vec![
            Input { role: Role::Library, path: "jrt:java.base".into(), hash: 1 << 127 },
            Input { role: Role::Input, path: "/é.jar".into(), hash: 0x0102 },
        ],
    }
}

/// A file in a folder of its own.
pub(crate) struct Written {
    pub(crate) folder: TempDir,
    pub(crate) path: PathBuf,
    pub(crate) file: OatFile,
}

pub(crate) fn write(isa: Isa, blobs: &[Blob]) -> Written {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("test.oat");
    link(isa, &header(), blobs).unwrap().write(&path).unwrap();
    Written { file: OatFile::open(&path).unwrap(), folder, path }
}
