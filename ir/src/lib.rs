//! Internal to oatmill: the arena IR, its text form, verifier and analyses.
