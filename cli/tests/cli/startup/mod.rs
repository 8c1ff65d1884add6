//! What a stored boot image must not change.
