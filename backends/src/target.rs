//! The machine that code is compiled for.

use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use oatmill_ir::Intrinsic;
use oatmill_model::{Helper, Isa, Kind};

use crate::Error;

/// Which of an instruction set's extensions may be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cpu {
    /// Those that every processor has.
    Baseline,
    /// Those of this machine.
    Native,
}

/// An instruction set with its extensions. Workers share one.
#[derive(Clone)]
pub struct Target {
    isa: Isa,
    cpu: Cpu,
    thorough: OwnedTargetIsa,
    quick: OwnedTargetIsa,
}

impl Target {
    /// Describes a processor.
    pub fn new(isa: Isa, cpu: Cpu) -> Result<Self, Error> {
        let builder = match cpu {
            Cpu::Native if Isa::host() != Some(isa) => return Err(Error::ForeignCpu(isa)),
            Cpu::Native => cranelift_native::builder().map_err(str::to_owned),
            Cpu::Baseline => isa::lookup(isa.triple()).map_err(|error| error.to_string()),
        }
        .map_err(Error::Cranelift)?;
        let with_allocator = |allocator| {
            builder
                .finish(flags(isa, allocator))
                .map_err(|error| Error::Cranelift(error.to_string()))
        };
        Ok(Self {
            isa,
            cpu,
            thorough: with_allocator("backtracking")?,
            quick: with_allocator("single_pass")?,
        })
    }

    /// Reads the name of an instruction set, or a Linux triple that starts with one.
    pub fn parse_isa(text: &str) -> Result<Isa, Error> {
        Isa::from_name(text)
            .or_else(|| Isa::from_triple(&text.parse().ok()?))
            .ok_or_else(|| Error::UnknownTarget(text.to_owned()))
    }

    /// The instruction set.
    pub fn isa(&self) -> Isa {
        self.isa
    }

    /// Which of its processors.
    pub fn cpu(&self) -> Cpu {
        self.cpu
    }

    /// The extensions that the code may use, separated by commas.
    pub fn features(&self) -> String {
        let flags = self.thorough.isa_flags();
        let enabled = flags.iter().filter(|flag| flag.as_bool() == Some(true));
        enabled.filter_map(|flag| flag.name.strip_prefix("has_")).collect::<Vec<_>>().join(",")
    }

    /// The helper to call for an intrinsic with this kind of result, if the processor lacks it.
    pub(crate) fn substitute(&self, intrinsic: Intrinsic, kind: Kind) -> Option<Helper> {
        let (feature, helper) = match intrinsic {
            Intrinsic::Floor => ("has_sse41", Helper::Floor),
            Intrinsic::Ceil => ("has_sse41", Helper::Ceil),
            Intrinsic::Rint => ("has_sse41", Helper::Rint),
            Intrinsic::Fma if kind == Kind::Float => ("has_fma", Helper::FloatFma),
            Intrinsic::Fma => ("has_fma", Helper::DoubleFma),
            _ => return None,
        };
        let is_lacking =
            |flag: &settings::Value| flag.name == feature && flag.as_bool() == Some(false);
        self.thorough.isa_flags().iter().any(is_lacking).then_some(helper)
    }

    /// Cranelift's code generator, with the single-pass register allocator if `quick`.
    pub(crate) fn generator(&self, quick: bool) -> &dyn isa::TargetIsa {
        if quick { &*self.quick } else { &*self.thorough }
    }
}

impl std::fmt::Debug for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.isa, self.features())
    }
}

fn flags(isa: Isa, allocator: &str) -> settings::Flags {
    let mut flags = settings::builder();
    for (name, value) in [
        // The optimiser would also be free to move a load of a reference past a safepoint.
        ("opt_level", "none"),
        ("regalloc_algorithm", allocator),
        ("enable_pinned_reg", if isa.pins_thread() { "true" } else { "false" }),
        ("enable_verifier", "false"),
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
        ("enable_table_access_spectre_mitigation", "false"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    settings::Flags::new(flags)
}
