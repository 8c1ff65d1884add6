//! Spans that are named after their stages. The macros of `tracing` take only a literal name.

use std::sync::{Once, OnceLock};

use tracing::span::EnteredSpan;
use tracing::{Dispatch, Level, Metadata, Span, dispatcher};
use tracing_core::field::FieldSet;
use tracing_core::{Interest, Kind, identify_callsite};

/// What a subscriber's filter knows the stages by.
const TARGET: &str = "oatmill_timings";

#[derive(Debug)]
pub(crate) struct Callsite {
    name: &'static str,
    metadata: OnceLock<Metadata<'static>>,
    registration: Once,
}

impl Callsite {
    pub(crate) const fn new(name: &'static str) -> Self {
        Self { name, metadata: OnceLock::new(), registration: Once::new() }
    }

    pub(crate) const fn name(&self) -> &'static str {
        self.name
    }

    pub(crate) fn span_in(&'static self, dispatch: &Dispatch) -> Span {
        let metadata = self.describe();
        Span::new_with(metadata, &metadata.fields().value_set(&[]), dispatch)
    }

    /// Enters a new span of the program's subscriber, if that wants one.
    #[cold]
    pub(crate) fn enter_in_default(&'static self) -> Option<Box<EnteredSpan>> {
        let metadata = self.describe();
        self.registration.call_once(|| tracing_core::callsite::register(self));
        let span = dispatcher::get_default(|it| it.enabled(metadata).then(|| self.span_in(it)));
        span.map(|span| Box::new(span.entered()))
    }

    fn describe(&'static self) -> &'static Metadata<'static> {
        self.metadata.get_or_init(|| {
            let fields = FieldSet::new(&[], identify_callsite!(self));
            Metadata::new(self.name, TARGET, Level::TRACE, None, None, None, fields, Kind::SPAN)
        })
    }
}

impl tracing_core::Callsite for Callsite {
    /// The subscriber is asked at each entry.
    fn set_interest(&self, _: Interest) {}

    fn metadata(&self) -> &Metadata<'_> {
        self.metadata.get().expect("it is described before it is registered")
    }
}
