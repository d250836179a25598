//! Macros that declare a struct, a constant or a formula once, for both Rust and OpenCL C.

use glam::{UVec4, Vec4};

/// A type that a kernel can hold too.
pub trait ClType {
    /// Declares a variable of this type in OpenCL C.
    fn declare(name: &str) -> String;
}

macro_rules! shared_as {
    ($($rust:ty = $c:literal),*) => {$(
        impl ClType for $rust {
            fn declare(name: &str) -> String {
                format!(concat!($c, " {}"), name)
            }
        }
    )*};
}
shared_as!(
    f32 = "float",
    u32 = "uint",
    Vec4 = "float4",
    UVec4 = "uint4"
);

impl<T: ClType, const N: usize> ClType for [T; N] {
    fn declare(name: &str) -> String {
        T::declare(&format!("{name}[{N}]"))
    }
}

/// A struct as Rust lays it out.
pub struct StructLayout {
    pub name: &'static str,
    pub size: usize,
    /// Each field's name, declaration and offset.
    pub fields: Vec<(&'static str, String, usize)>,
}

/// The structs in OpenCL C.
pub fn typedefs(layouts: Vec<StructLayout>) -> String {
    let typedef = |layout: &StructLayout| {
        let fields: String = layout.fields.iter().map(|f| format!(" {};", f.1)).collect();
        format!("typedef struct {{{fields} }} {};\n", layout.name)
    };
    layouts.iter().map(typedef).collect()
}

/// Declares structs, and `layouts()`, which describes them.
macro_rules! shared_structs {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$about:meta])* $field:ident: $type:ty,)* })*) => {
        $(
            $(#[$doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            pub struct $name { $($(#[$about])* pub $field: $type,)* }

            impl $crate::pack::declare::ClType for $name {
                fn declare(name: &str) -> String {
                    format!("{} {name}", stringify!($name))
                }
            }
        )*

        pub fn layouts() -> Vec<$crate::pack::declare::StructLayout> {
            vec![$($crate::pack::declare::StructLayout {
                name: stringify!($name),
                size: size_of::<$name>(),
                fields: vec![$((
                    stringify!($field),
                    <$type as $crate::pack::declare::ClType>::declare(stringify!($field)),
                    std::mem::offset_of!($name, $field),
                )),*],
            }),*]
        }
    };
}

/// Declares constants, and `defines()`, which gives them to the preprocessor.
macro_rules! shared_constants {
    ($($(#[$doc:meta])* $name:ident: $type:ident = $value:expr;)*) => {
        $($(#[$doc])* pub const $name: $type = $value;)*

        pub fn defines() -> String {
            let suffix = |name| if name == "f32" { 'f' } else { 'u' };
            [$(format!("#define {} {:?}{}\n", stringify!($name), $name, suffix(stringify!($type)))),*].concat()
        }
    };
}

/// Declares functions of floats, and `functions()`, which gives them in OpenCL C. A body is one
/// expression of arithmetic, `min`, `max` and `either`, whose numbers are written as `1f32`.
macro_rules! shared_functions {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident),*) = $body:expr;)*) => {
        $($(#[$doc])* pub fn $name($($argument: f32),*) -> f32 { $body })*

        pub fn functions() -> String {
            [$(format!(
                "FN float {}({}) {{ return {}; }}\n",
                stringify!($name),
                [$(concat!("float ", stringify!($argument))),*].join(", "),
                stringify!($body).replace("f32", ".0f"),
            )),*].concat()
        }
    };
}

pub(crate) use {shared_constants, shared_functions, shared_structs};
