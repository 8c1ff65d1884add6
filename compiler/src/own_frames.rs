//! The methods whose frames the runtime needs.

use oatmill_model::MethodRef;

const OWN_FRAMES: [(&str, &str); 2] = [
    // It is empty, but keeps its argument alive.
    ("java/lang/ref/Reference", "reachabilityFence"),
    // The runtime finds its context among the references that its frame holds.
    ("java/security/AccessController", "executePrivileged"),
];

/// Whether a method is never inlined, and nothing is inlined into it.
pub fn needs_own_frame(method: MethodRef<'_>) -> bool {
    OWN_FRAMES.iter().any(|&(class, name)| method.name == name && method.class.0 == class)
}
