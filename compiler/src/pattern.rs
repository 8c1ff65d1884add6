//! Choosing methods by name.

use oatmill_model::MethodRef;

/// Matches methods by their `java.lang.String.length` form, where `*` stands for any text. A
/// pattern that goes on to a descriptor, as `java.lang.Math.abs(I)I` does, tells overloads apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern(String);

impl Pattern {
    /// Any text is a pattern.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// The pattern as it was written.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it selects this method.
    #[doc(hidden)]
    pub fn matches(&self, method: MethodRef<'_>) -> bool {
        self.matches_text(&if self.0.contains('(') {
            method.to_string()
        } else {
            format!("{}.{}", method.class.dotted(), method.name)
        })
    }

    fn matches_text(&self, text: &str) -> bool {
        let mut pieces = self.0.split('*');
        let Some(rest) = pieces.next().and_then(|first| text.strip_prefix(first)) else {
            return false;
        };
        let Some(last) = pieces.next_back() else { return rest.is_empty() };
        // The earliest place for each piece leaves the most room for those after it.
        let rest = pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1));
        rest.is_some_and(|rest| rest.ends_with(last))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text_and_nothing_else_is_special() {
        let matches = |pattern| Pattern::new(pattern).matches_text("a.b.Aba.<init>");
        for pattern in ["*", "a.b.Aba.<init>", "a.*", "*.<init>", "a*b*b*>", "**a.b.Aba.<init>*"] {
            assert!(matches(pattern), "{pattern}");
        }
        for pattern in ["", "a.b.Aba", "b.*", "*Aba", "a*b*b*b*", "a.b.Ab?.*", "*init>*>"] {
            assert!(!matches(pattern), "{pattern}");
        }
    }
}
