//! Timing splits for a compiler's stages, and their cumulative breakdown.
