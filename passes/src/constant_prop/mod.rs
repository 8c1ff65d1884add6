/// Sweeps the function.
pub fn constant_prop<'a>(
    function: &mut oatmill_ir::Function<'a>,
    _: &'a dyn oatmill_model::Resolver,
) {
    function.sweep();
}
