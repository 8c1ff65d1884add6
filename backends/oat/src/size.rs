//! A tree of sizes.

/// The space that one kind of content takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Size {
    /// What it is. A table or a column has the name of its declaration.
    pub name: &'static str,
    /// Its size, with whatever is shared counted once.
    pub bits: u64,
    /// How much larger it would be if methods shared nothing.
    pub saved_bits: u64,
    /// Its parts, which sum to it, unless it has none.
    pub children: Vec<Size>,
}

impl Size {
    /// The part of this name.
    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    pub(crate) fn of_bits(name: &'static str, bits: u64) -> Self {
        Self { name, bits, saved_bits: 0, children: Vec::new() }
    }

    pub(crate) fn of_bytes(name: &'static str, bytes: usize) -> Self {
        Self::of_bits(name, 8 * bytes as u64)
    }

    pub(crate) fn sum(name: &'static str, children: impl IntoIterator<Item = Self>) -> Self {
        let children = Vec::from_iter(children);
        let bits = children.iter().map(|child| child.bits).sum();
        let saved_bits = children.iter().map(|child| child.saved_bits).sum();
        Self { name, bits, saved_bits, children }
    }

    /// What `parts` leave of so many bits, or `None` if they take more.
    pub(crate) fn rest<'a>(
        name: &'static str,
        bits: u64,
        parts: impl IntoIterator<Item = &'a Self>,
    ) -> Option<Self> {
        let rest = parts.into_iter().try_fold(bits, |rest, part| rest.checked_sub(part.bits));
        Some(Self::of_bits(name, rest?))
    }

    /// Leaves out the parts of no size, and puts the largest first.
    pub(crate) fn tidy(&mut self) {
        self.children.retain(|child| child.bits > 0);
        self.children.sort_by_key(|child| std::cmp::Reverse(child.bits));
        self.children.iter_mut().for_each(Self::tidy);
    }
}
