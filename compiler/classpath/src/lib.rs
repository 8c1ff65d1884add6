//! Internal to oatmill: containers, class and DEX parsing, resolution and layout.
