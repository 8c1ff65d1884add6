/// Sweeps the function.
pub fn bb_opt<'a>(function: &mut oatmill_ir::Function<'a>, _: &'a dyn oatmill_model::Resolver) {
    function.sweep();
}
