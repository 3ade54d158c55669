//! Checks, for tests, that a Rust struct has the layout of the matching struct in compiled SPIR-V.

use spirq::ReflectConfig;
use spirq::ty::Type;
use spirq::var::Variable;

use super::Module;

/// Where a shader declares a struct.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Block {
    PushConstants,
    /// A set and a binding.
    Binding(u32, u32),
    /// Of the blocks that share a binding, the one whose first member is an array with this stride.
    Array(usize),
}

/// The offsets of the struct's members and its size. `path` picks a member at each level of
/// nesting; an array stands for its element.
pub(crate) fn reflect(spirv: &[u8], block: Block, path: &[usize]) -> (Vec<usize>, usize) {
    let entry_points = ReflectConfig::new()
        .spv(Module::read("test", spirv).unwrap().specialized(&[]).0)
        .ref_all_rscs(true)
        .reflect()
        .unwrap();
    let variable = entry_points[0].vars.iter().find(|variable| match (variable, block) {
        (Variable::PushConstant { .. }, Block::PushConstants) => true,
        (Variable::Descriptor { desc_bind, .. }, Block::Binding(set, binding)) => {
            (desc_bind.set(), desc_bind.bind()) == (set, binding)
        }
        (Variable::Descriptor { ty: Type::Struct(ty), .. }, Block::Array(stride)) => {
            ty.members[0].ty.as_array().is_some_and(|array| array.stride == Some(stride))
        }
        _ => false,
    });
    let mut ty = variable.unwrap_or_else(|| panic!("the shader has no {block:?}")).ty();
    for &index in path {
        ty = &ty.as_struct().unwrap().members[index].ty;
        if let Type::Array(array) = ty {
            ty = &array.element_ty;
        }
    }
    let members = &ty.as_struct().unwrap().members;
    (members.iter().map(|member| member.offset.unwrap()).collect(), ty.nbyte().unwrap())
}

/// `assert_layout!(spirv, block, path, Struct { fields.. })`, with every field but padding, in order.
macro_rules! assert_layout {
    ($spirv:expr, $block:expr, $path:expr, $type:ty { $($field:ident),+ $(,)? }) => {{
        let (offsets, size) = $crate::gpu::layout::reflect($spirv, $block, &$path);
        assert_eq!(offsets, [$(std::mem::offset_of!($type, $field)),+]);
        assert!((size..=size.next_multiple_of(16)).contains(&size_of::<$type>()), "{size} bytes");
    }};
}
pub(crate) use assert_layout;
