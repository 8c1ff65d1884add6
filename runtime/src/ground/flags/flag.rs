//! One flag.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Mutex;

use super::value::{FlagType, FlagValue, Spelling};

/// Who gave a flag its value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// Nobody.
    #[default]
    Default,
    /// The command line, or what stands for a part of it.
    CommandLine,
    /// A variable that the VM reads.
    Environment,
    /// The file of `-XX:Flags`.
    ConfigFile,
    /// The runtime, by the machine and the other flags.
    Ergonomic,
    /// The running program.
    Management,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Default => "default",
            Self::CommandLine => "command line",
            Self::Environment => "environment",
            Self::ConfigFile => "config file",
            Self::Ergonomic => "ergonomic",
            Self::Management => "management",
        })
    }
}

/// A flag with values of one type.
#[derive(Debug)]
pub struct Flag<T> {
    value: T,
    origin: Origin,
    range: Option<(T, T)>,
    access: Access<T>,
}

/// Who may change a flag.
#[derive(Debug)]
enum Access<T> {
    /// It states a fact. An option is checked, and changes nothing.
    Fixed,
    Options,
    /// The running program too, which has chosen this.
    Manageable(Mutex<Option<T>>),
}

impl<T: FlagType> Flag<T> {
    pub(super) fn new(value: T) -> Self {
        Self { value, origin: Origin::Default, range: None, access: Access::Options }
    }

    pub(super) fn fixed(value: T) -> Self {
        Self { access: Access::Fixed, ..Self::new(value) }
    }

    pub(super) fn manageable(self) -> Self {
        Self { access: Access::Manageable(Mutex::new(None)), ..self }
    }

    pub(super) fn within(self, least: T, most: T) -> Self {
        Self { range: Some((least, most)), ..self }
    }

    /// Its present value.
    #[inline]
    pub fn get(&self) -> T {
        self.managed().unwrap_or_else(|| self.value.clone())
    }

    /// The value that an option gave it, if one did.
    pub fn given(&self) -> Option<T> {
        (!matches!(self.origin, Origin::Default | Origin::Ergonomic)).then(|| self.value.clone())
    }

    /// Makes it the runtime's choice, unless it has this value already.
    pub(super) fn choose(&mut self, value: T) {
        if value != self.value {
            (self.value, self.origin) = (value, Origin::Ergonomic);
        }
    }

    #[inline]
    fn managed(&self) -> Option<T> {
        match &self.access {
            Access::Manageable(value) => value.lock().unwrap().clone(),
            Access::Fixed | Access::Options => None,
        }
    }

    fn check(&self, value: T) -> Result<T, String> {
        match self.range.clone() {
            Some((least, most)) if !(least <= value && value <= most) => {
                Err(format!("needs a number from {} to {}", least.erase(), most.erase()))
            }
            _ => Ok(value),
        }
    }
}

/// A flag of any type.
pub(crate) trait Setting: RefUnwindSafe {
    fn value(&self) -> FlagValue;
    fn origin(&self) -> Origin;
    fn is_manageable(&self) -> bool;
    /// Takes an option. An error is the rest of a sentence about that.
    fn parse(&mut self, spelling: Spelling<'_>, origin: Origin) -> Result<(), String>;
    /// Changes it for the running program. `None` if it is not manageable, or takes no such value.
    fn manage(&self, value: FlagValue) -> Option<()>;
}

impl<T: FlagType + RefUnwindSafe> Setting for Flag<T> {
    fn value(&self) -> FlagValue {
        self.get().erase()
    }

    fn origin(&self) -> Origin {
        self.managed().map_or(self.origin, |_| Origin::Management)
    }

    fn is_manageable(&self) -> bool {
        matches!(self.access, Access::Manageable(_))
    }

    fn parse(&mut self, spelling: Spelling<'_>, origin: Origin) -> Result<(), String> {
        let value = self.value.after(spelling).ok_or_else(|| format!("needs {}", T::EXPECTED))?;
        let value = self.check(value)?;
        if !matches!(self.access, Access::Fixed) {
            (self.value, self.origin) = (value, origin);
        }
        Ok(())
    }

    fn manage(&self, value: FlagValue) -> Option<()> {
        let Access::Manageable(managed) = &self.access else { return None };
        *managed.lock().unwrap() = Some(self.check(T::restore(value)?).ok()?);
        Some(())
    }
}
