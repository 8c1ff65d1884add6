//! Reads and writes facts and frame states.

use std::fmt::{self, Display, Formatter};

use oatmill_model::MethodRef;

use super::names::Symbol;
use super::printer::commas;
use super::scanner::{Parsed, Scanner};
use crate::{Arena, ArenaVec, Assumption, Checkpoint, Fact, FrameState, Source, StateItem};

impl Scanner<'_> {
    pub(super) fn assumption<'a>(&mut self, arena: &'a Arena) -> Parsed<Assumption<'a>> {
        let fact = if self.eat("same_class") {
            Fact::SameClass(self.symbol(arena)?)
        } else if self.eat("sole_callee") {
            let call = self.symbol(arena)?;
            self.expect("of")?;
            Fact::SoleCallee { call, holder: self.symbol(arena)? }
        } else if self.eat("unchanged") {
            Fact::Unchanged(self.symbol(arena)?)
        } else if self.eat("same_target") {
            Fact::SameTarget(self.number()?, self.number()?)
        } else if self.eat("provisional") {
            Fact::Provisional
        } else if self.eat("unredefined") {
            Fact::Unredefined
        } else if self.eat("unreached") {
            Fact::Unreached
        } else if self.eat("chance") {
            Fact::Chance
        } else {
            return Err(self.expected("a fact such as `same_class`"));
        };
        Ok(Assumption { fact, state: self.frame_state(arena)? })
    }

    pub(super) fn checkpoint<'a>(&mut self, arena: &'a Arena) -> Parsed<Checkpoint<'a>> {
        let state = self.frame_state(arena)?;
        Ok(Checkpoint { state, passed: self.setting("passed", Self::number)?.unwrap_or(0) })
    }

    fn frame_state<'a>(&mut self, arena: &'a Arena) -> Parsed<FrameState<'a>> {
        let mut items = ArenaVec::new_in(arena);
        self.expect("{")?;
        self.list("}", |line| line.state_item(arena).map(|item| items.push(item)))?;
        Ok(FrameState(items.into_bump_slice()))
    }

    fn state_item<'a>(&mut self, arena: &'a Arena) -> Parsed<StateItem<'a>> {
        Ok(if self.eat("at") {
            StateItem::At(self.number()?)
        } else if self.eat("after") {
            StateItem::After(self.number()?)
        } else if self.eat("enters") {
            StateItem::Enters(self.number()?)
        } else if self.eat("box") {
            StateItem::Box(self.symbol(arena)?)
        } else if self.eat("new") {
            let class = self.symbol(arena)?;
            let length = self.setting("length", Self::number)?;
            let locks = self.setting("locks", Self::number)?.unwrap_or(0);
            StateItem::Object { class, length, locks }
        } else if let Some(register) = self.word_if(|word| word.strip_prefix('r')?.parse().ok()) {
            StateItem::Register(register, self.source()?)
        } else {
            let key =
                self.word("`at`, `after`, `new`, a register or a slot", |it| it.parse().ok())?;
            StateItem::Slot(key, self.storage()?, self.source()?)
        })
    }

    fn source(&mut self) -> Parsed<Source> {
        Ok(self.setting("object", Self::number)?.map_or(Source::Argument, Source::Object))
    }
}

impl Display for Assumption<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.fact {
            Fact::SameClass(class)
            | Fact::SameShape(class)
            | Fact::SameBody(MethodRef { class, .. }) => {
                write!(f, "same_class {}", class.spelled())
            }
            Fact::SoleCallee { call, holder } => {
                write!(f, "sole_callee {} of {}", call.spelled(), holder.spelled())
            }
            Fact::Unchanged(field) => write!(f, "unchanged {}", field.spelled()),
            Fact::LikelyCallee(..) | Fact::Unreached => write!(f, "unreached"),
            Fact::SameTarget(site, target) => write!(f, "same_target {site} {target}"),
            Fact::Provisional => write!(f, "provisional"),
            Fact::Unredefined => write!(f, "unredefined"),
            Fact::Chance => write!(f, "chance"),
        }?;
        write!(f, " {}", self.state)
    }
}

impl Display for FrameState<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{{{}}}", commas(self.0.iter()))
    }
}

impl Display for StateItem<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::At(inst) => write!(f, "at {inst}"),
            Self::After(inst) => write!(f, "after {inst}"),
            Self::Enters(block) => write!(f, "enters {block}"),
            Self::Box(class) => write!(f, "box {}", class.spelled()),
            Self::Register(register, source) => write!(f, "r{register}{source}"),
            Self::Object { class, length, locks } => {
                write!(f, "new {}", class.spelled())?;
                length.map_or(Ok(()), |length| write!(f, " length={length}"))?;
                if locks == 0 { Ok(()) } else { write!(f, " locks={locks}") }
            }
            Self::Slot(key, storage, source) => write!(f, "{key} {}{source}", storage.name()),
        }
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Argument => Ok(()),
            Self::Object(index) => write!(f, " object={index}"),
        }
    }
}
