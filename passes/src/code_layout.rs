/// Sweeps the function.
pub fn code_layout<'a>(
    function: &mut oatmill_ir::Function<'a>,
    _: &'a dyn oatmill_model::Resolver,
) {
    function.sweep();
}
