//! One method at each stage of its way, for `oatmill explain`.
