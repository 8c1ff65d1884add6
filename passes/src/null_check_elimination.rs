/// Sweeps the function.
pub fn null_check_elimination<'a>(
    function: &mut oatmill_ir::Function<'a>,
    _: &'a dyn oatmill_model::Resolver,
) {
    function.sweep();
}
