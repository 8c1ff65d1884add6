//! The methods that a dump is about.

use oatmill_compiler::Pattern;
use oatmill_model::ClassName;
use oatmill_oat::{Method, OatFile, ReadError};

use crate::console::say;

#[derive(clap::Args)]
pub(super) struct Filters {
    /// Show only methods whose java.lang.String.length form matches; * is a wildcard. May repeat.
    #[arg(long, value_name = "PATTERN", value_parser = |text: &str| Ok::<_, String>(Pattern::new(text)))]
    only: Vec<Pattern>,
    /// Show only classes whose java.lang.String form contains this text.
    #[arg(long, value_name = "TEXT")]
    class_filter: Option<String>,
    /// Show only methods whose own name contains this text.
    #[arg(long, value_name = "TEXT")]
    method_filter: Option<String>,
}

/// A class, and those of its methods that pass the filters. It has at least one.
pub(super) struct Selected<'a> {
    pub(super) name: ClassName<'a>,
    pub(super) methods: Vec<Method<'a>>,
}

impl Filters {
    pub(super) fn select<'a>(&self, file: &'a OatFile) -> Result<Vec<Selected<'a>>, ReadError> {
        let mut selected = Vec::new();
        for class in file.classes() {
            let (name, mut methods) = (class.name()?, Vec::new());
            if self
                .class_filter
                .as_ref()
                .is_none_or(|text| name.dotted().to_string().contains(text))
            {
                for method in class.methods() {
                    methods.extend(self.passes(method)?.then_some(method));
                }
            }
            selected.extend((!methods.is_empty()).then_some(Selected { name, methods }));
        }
        Ok(selected)
    }

    pub(super) fn warn_if_none(&self, is_none: bool) {
        if is_none && (self.class_filter.is_some() || self.looks_at_methods()) {
            say("warning: no method passes the filters");
        }
    }

    fn looks_at_methods(&self) -> bool {
        !self.only.is_empty() || self.method_filter.is_some()
    }

    fn passes(&self, method: Method<'_>) -> Result<bool, ReadError> {
        if !self.looks_at_methods() {
            return Ok(true);
        }
        let method = method.reference()?;
        Ok((self.only.is_empty() || self.only.iter().any(|pattern| pattern.matches(method)))
            && self
                .method_filter
                .as_ref()
                .is_none_or(|text| method.name.to_string().contains(text)))
    }
}
