//! A changed mesh in the caller's space, to which a `Space` here leads.

use std::{
    any::Any,
    collections::BTreeMap,
    ffi::{CString, c_char},
    ptr,
};

use engine::{
    Model, Morph, Part, Remeshed,
    derived::{Derived, Home, Material, Origin},
};
use glam::{Vec2, Vec3};

use super::{face::turn, output, space::Space};
use crate::{
    face::SinewMorph,
    memory::Growable,
    remesh::{OwnedCopy, SinewCopy, SinewMaterial, SinewOrigin, SinewPartOrigin, SinewSurface},
    results::Output,
    types::{SinewMesh, SinewPart},
};

/// Keeps arrays alive, where they are.
#[derive(Default)]
struct Arrays(Vec<Box<dyn Any>>);

impl Arrays {
    /// An empty list is null.
    fn keep<T: 'static>(&mut self, values: impl IntoIterator<Item = T>) -> *const T {
        let values = Vec::from_iter(values);
        let first = if values.is_empty() { ptr::null() } else { values.as_ptr() };
        self.0.push(Box::new(values));
        first
    }

    fn text(&mut self, text: &str) -> *const c_char {
        self.keep(CString::new(text.replace('\0', " ")).unwrap_or_default().into_bytes_with_nul()).cast()
    }
}

pub(super) fn with(mut output: Output, copies: Vec<OwnedCopy>) -> Output {
    output.summary.copy_count = copies.len();
    Output { copies: Some(copies), ..output }
}

pub(super) fn own(space: Space, source: &Model, made: Remeshed, level: usize) -> OwnedCopy {
    let (mut arrays, copy) = (Arrays::default(), &made.copy);
    let (mesh, surface) = (mesh(&mut arrays, space, source, &made), surface(&mut arrays, space, source, &made));
    let origin = |own: Origin| SinewOrigin { vertices: own.vertices, shares: own.shares.into() };
    let part = |home: &Home| SinewPartOrigin {
        part: home.part as u32,
        new_material: home.material.is_some().into(),
        head: home.is_head.into(),
    };
    let copy = SinewCopy {
        size: size_of::<SinewCopy>(),
        level,
        mesh: arrays.keep([mesh]),
        surface: arrays.keep([surface]),
        places: arrays.keep(copy.vertices.iter().map(|vertex| origin(vertex.place))),
        looks: arrays.keep(copy.vertices.iter().map(|vertex| origin(vertex.look))),
        parts: arrays.keep(copy.homes.iter().map(part)),
    };
    OwnedCopy { copy, _arrays: arrays.0 }
}

fn mesh(arrays: &mut Arrays, space: Space, source: &Model, made: &Remeshed) -> SinewMesh {
    let (mesh, skin) = (&made.copy.mesh, made.skin.clone().unwrap_or_default());
    let part = |part: &Part| SinewPart {
        size: size_of::<SinewPart>(),
        name: arrays.text(&part.name),
        material: arrays.text(&part.material),
        first_vertex: part.vertices.start,
        vertex_count: part.vertices.len(),
        first_triangle: part.triangles.start,
        triangle_count: part.triangles.len(),
    };
    let parts: Vec<SinewPart> = mesh.parts.iter().map(part).collect();
    let joints = source.skeleton.iter().flat_map(|all| all.joints.iter().map(|own| output::joint(space, all, own)));
    let joints: Vec<_> = joints.collect();
    let own = SinewMesh {
        size: size_of::<SinewMesh>(),
        positions: arrays.keep(mesh.positions.iter().map(|&position| space.point(position))).cast(),
        position_stride: 0,
        vertex_count: mesh.positions.len(),
        indices: arrays
            .keep(mesh.triangles.iter().map(|&[a, b, c]| if space.mirrors() { [a, c, b] } else { [a, b, c] }))
            .cast(),
        triangle_count: mesh.triangles.len(),
        part_count: parts.len(),
        parts: arrays.keep(parts),
        joints: arrays.keep(joints.iter().map(|own| own.joint)),
        joint_count: joints.len(),
        influences: skin.influences,
        weight_joints: arrays.keep(skin.joints),
        weights: arrays.keep(skin.weights),
    };
    arrays.keep(joints);
    own
}

fn surface(
    arrays: &mut Arrays,
    space: Space,
    source: &Model,
    Remeshed { copy, morphs, .. }: &Remeshed,
) -> SinewSurface {
    let Derived { mesh, vertices, homes, materials, .. } = copy;
    let is_new =
        mesh.parts.iter().zip(homes).flat_map(|(part, home)| part.vertices.clone().map(|_| home.material.is_some()));
    let each = || vertices.iter().zip(is_new.clone());
    let has_uvs = !source.uvs.is_empty() || materials.iter().any(|own| own.texture.is_some());
    let uvs = each()
        .map(|(own, is_new)| if is_new || source.uvs.is_empty() { own.uv } else { own.look.blend::<Vec2>(source.uvs) });
    let colours = each()
        .filter(|_| !source.colours.is_empty())
        .map(|(own, is_new)| if is_new { Vec3::ONE } else { own.look.blend(source.colours) });
    let normals = copy.normals(source.normals).into_iter().filter(|_| !source.normals.is_empty());
    let plain = Material::plain("", Vec3::ONE, 1.0);
    let new: Vec<SinewMaterial> = materials.iter().chain([&plain]).map(|own| material(arrays, own)).collect();
    let morphs: Vec<SinewMorph> = morphs.iter().map(|own| morph(arrays, space, own)).collect();
    SinewSurface {
        size: size_of::<SinewSurface>(),
        normals: arrays.keep(normals.map(|normal| turn(space, normal))).cast(),
        uvs: arrays.keep(uvs.filter(|_| has_uvs)).cast(),
        colours: arrays.keep(colours).cast(),
        morph_count: morphs.len(),
        morphs: arrays.keep(morphs),
        materials: arrays.keep(homes.iter().map(|home| new[home.material.unwrap_or(materials.len())])),
    }
}

fn material(arrays: &mut Arrays, own: &Material) -> SinewMaterial {
    let (width, height) =
        own.texture.as_ref().map_or((0, 0), |texture| (texture.width as u32, texture.height() as u32));
    let pixels = own.texture.iter().flat_map(|texture| &texture.pixels).map(|&[r, g, b]| [r, g, b, u8::MAX]);
    let (size, pixels) = (size_of::<SinewMaterial>(), arrays.keep(pixels).cast());
    SinewMaterial { size, pixels, width, height, channels: 4, colour: own.colour.into(), roughness: own.roughness }
}

fn morph(arrays: &mut Arrays, space: Space, own: &Morph) -> SinewMorph {
    let rows: BTreeMap<u32, [Vec3; 2]> = super::face::rows(space, own);
    SinewMorph {
        size: size_of::<SinewMorph>(),
        name: arrays.text(&own.name),
        offsets: arrays.keep(rows.values().map(|row| row[0])).cast(),
        count: rows.len(),
        vertices: arrays.keep(rows.keys().copied()),
        normals: arrays.keep(rows.values().map(|row| row[1]).filter(|_| !own.normals.is_empty())).cast(),
        ..Growable::defaults()
    }
}
