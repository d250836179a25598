//! A kernel's parameters, declared once. The host binds them by name, in a struct's literal, and the
//! kernel's parameter list is generated in the same order.

/// Macros for kernels, from each parameter's type and name: `PREFIX_PARAMETERS` is the list,
/// `PREFIX_FIELDS` the same as members of a struct, and `PREFIX_VALUES` that struct's initialiser.
pub fn parameter_macros(prefix: &str, parameters: &[(&str, &str)]) -> String {
    let declared: Vec<_> = parameters
        .iter()
        .map(|(kind, name)| format!("{kind} {name}"))
        .collect();
    let names: Vec<_> = parameters.iter().map(|(_, name)| *name).collect();
    let (list, fields, values) = (declared.join(", "), declared.join("; "), names.join(", "));
    format!(
        "#define {prefix}_PARAMETERS {list}\n#define {prefix}_FIELDS {fields};\n#define {prefix}_VALUES {values}\n"
    )
}

/// Declares a struct of arguments, each with its type in Rust and in OpenCL C.
macro_rules! kernel_arguments {
    ($(#[$doc:meta])* struct $name:ident $(<$life:lifetime>)? as $prefix:literal {
        $($(#[$about:meta])* $field:ident: $type:ty = $c:literal,)*
    }) => {
        $(#[$doc])*
        pub struct $name $(<$life>)? { $($(#[$about])* pub $field: $type,)* }

        impl $(<$life>)? $name $(<$life>)? {
            pub fn macros() -> String {
                $crate::device::parameter_macros($prefix, &[$(($c, stringify!($field))),*])
            }

            pub fn arguments(&self) -> Vec<&dyn $crate::device::Arg> {
                vec![$(&self.$field),*]
            }
        }
    };
}
pub(crate) use kernel_arguments;
