//! Polygons with attributes at their corners, as indexed triangles.

use glam::{DMat3, DVec3, Vec2, Vec3, Vec4};
use serde_json::{Value, json};
use sinew_core::{Progress, Result, Skin};

use super::{materials::Materials, skeleton::Binding, vector};
use crate::{
    error::{check_size, invalid},
    gltf::{Gltf, json::set_list},
    patch::push_weights,
};

const NONE: u32 = u32::MAX;
/// How many of a control point's vertices are searched for a corner's twin. It bounds the time at a pole.
const MOST_COMPARED: usize = 32;

/// One instance of a mesh, on its way to glTF.
struct Source<'a> {
    mesh: &'a ufbx::Mesh,
    binding: &'a Binding,
    normal_matrix: DMat3,
    /// Normals for each control point, for a mesh that asks to be smooth and has none.
    smooth: Option<Vec<DVec3>>,
}

/// A glTF mesh with a primitive for each material.
pub(super) fn convert(
    gltf: &mut Gltf,
    mesh: &ufbx::Mesh,
    node: &ufbx::Node,
    binding: &Binding,
    materials: &mut Materials,
    progress: &Progress,
) -> Result<Value> {
    if let Some(point) = mesh.vertices.iter().position(|&point| !vector(point).as_vec3().is_finite()) {
        let name = &*node.element.name;
        let owner = if name.is_empty() { String::new() } else { format!(" of mesh {name:?}") };
        return Err(invalid(format!("vertex {point}{owner} is not finite")));
    }
    let linear = binding.to_stored.matrix3;
    let smooth = !mesh.vertex_normal.exists && mesh.face_smoothing.contains(&true);
    let source = Source {
        mesh,
        binding,
        normal_matrix: linear.inverse().transpose(),
        smooth: smooth.then(|| smooth_normals(mesh)),
    };
    let shapes = shapes(mesh);
    check_size("its blend shapes", (shapes.len() as u64) * (mesh.num_vertices as u64) * 12)?;

    let (mut primitives, mut latest) = (Vec::new(), vec![NONE; mesh.num_vertices]);
    for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
        let mut triangles = triangulate(mesh, part, linear.determinant() < 0.0, progress)?;
        let corners = source.weld(&mut triangles, &mut latest, progress)?;
        let material = node.materials.get(part.index as usize).map(|material| &**material);
        let mut primitive = json!({
            "attributes": source.attributes(gltf, &corners),
            "indices": gltf.push_indices(&triangles),
            "material": materials.get(gltf, material, mesh.vertex_uv.exists)?,
        });
        let target = |shape: &Shape| progress.check().map(|()| source.target(gltf, shape.offsets, &corners));
        set_list(&mut primitive, "targets", shapes.iter().map(target).collect::<Result<_>>()?);
        primitives.push(primitive);
    }
    let mut converted = json!({"primitives": primitives});
    if !shapes.is_empty() {
        converted["weights"] = shapes.iter().map(|shape| shape.weight).collect();
        converted["extras"] = json!({"targetNames": shapes.iter().map(|shape| shape.name).collect::<Vec<_>>()});
    }
    Ok(converted)
}

struct Shape<'a> {
    name: &'a str,
    weight: f64,
    offsets: &'a ufbx::BlendShape,
}

/// Each channel's full shape. In-between shapes have no place in glTF.
fn shapes(mesh: &ufbx::Mesh) -> Vec<Shape<'_>> {
    let channels = mesh.blend_deformers.iter().flat_map(|deformer| deformer.channels.iter());
    let shapes = channels.filter_map(|channel| {
        // Maya puts the deformer's name first.
        let name = &*channel.element.name;
        let offsets = &**channel.target_shape.as_ref()?;
        let own = &*offsets.element.name;
        let name = if name.strip_suffix(own).is_some_and(|prefix| prefix.ends_with('.')) { own } else { name };
        Some(Shape { name, weight: if channel.weight.is_finite() { channel.weight } else { 0.0 }, offsets })
    });
    shapes.collect()
}

/// The mesh's corner at each corner of each triangle.
fn triangulate(mesh: &ufbx::Mesh, part: &ufbx::MeshPart, mirrored: bool, progress: &Progress) -> Result<Vec<u32>> {
    let (mut triangles, mut scratch) =
        (Vec::with_capacity(3 * part.num_triangles), vec![0; 3 * mesh.max_face_triangles]);
    let faces = part.face_indices.iter().map(|&face| mesh.faces[face as usize]);
    for (step, face) in faces.filter(|face| face.num_indices >= 3).enumerate() {
        progress.tick(step)?;
        let count = mesh.triangulate_face(&mut scratch, face) as usize;
        triangles.extend_from_slice(&scratch[..3 * count]);
    }
    if mirrored {
        triangles.chunks_mut(3).for_each(|triangle| triangle.swap(1, 2));
    }
    Ok(triangles)
}

fn smooth_normals(mesh: &ufbx::Mesh) -> Vec<DVec3> {
    let mut sums = vec![DVec3::ZERO; mesh.num_vertices];
    for &face in mesh.faces.iter() {
        let normal = vector(ufbx::get_weighted_face_normal(&mesh.vertex_position, face));
        let points = &mesh.vertex_indices.as_ref()[face.index_begin as usize..][..face.num_indices as usize];
        points.iter().for_each(|&point| sums[point as usize] += normal);
    }
    sums
}

fn uv(set: &ufbx::UvSet, corner: usize) -> Vec2 {
    let uv = if set.vertex_uv.exists { set.vertex_uv[corner] } else { ufbx::Vec2::default() };
    Some(Vec2::new(uv.x as f32, 1.0 - uv.y as f32)).filter(|uv| uv.is_finite()).unwrap_or_default()
}

fn colour(set: &ufbx::ColorSet, corner: usize) -> Vec4 {
    let colour = set.vertex_color.exists.then(|| set.vertex_color[corner]);
    colour.map_or(Vec4::ONE, |c| glam::dvec4(c.x, c.y, c.z, c.w).as_vec4().max(Vec4::ZERO).min(Vec4::ONE))
}

impl Source<'_> {
    fn point(&self, corner: u32) -> usize {
        self.mesh.vertex_indices[corner as usize] as usize
    }

    fn same_attributes(&self, a: usize, b: usize) -> bool {
        let Self { mesh, .. } = self;
        (!mesh.vertex_normal.exists || vector(mesh.vertex_normal[a]) == vector(mesh.vertex_normal[b]))
            && mesh.uv_sets.iter().all(|set| uv(set, a) == uv(set, b))
            && mesh.color_sets.iter().all(|set| colour(set, a) == colour(set, b))
    }

    /// Turns corners into vertices, in the order of their control points, and returns a corner for each vertex.
    /// `latest` is scratch: each control point's newest vertex, all `NONE` before and after.
    fn weld(&self, triangles: &mut [u32], latest: &mut [u32], progress: &Progress) -> Result<Vec<u32>> {
        let (mut corners, mut previous) = (Vec::<u32>::new(), Vec::<u32>::new());
        for (step, corner) in triangles.iter_mut().enumerate() {
            progress.tick(step)?;
            let newest = &mut latest[self.point(*corner)];
            let existing = |vertex: u32| Some(vertex).filter(|&vertex| vertex != NONE);
            let mut candidates =
                std::iter::successors(existing(*newest), |&vertex| existing(previous[vertex as usize]))
                    .take(MOST_COMPARED);
            let twin =
                candidates.find(|&vertex| self.same_attributes(corners[vertex as usize] as usize, *corner as usize));
            *corner = twin.unwrap_or_else(|| {
                previous.push(std::mem::replace(newest, corners.len() as u32));
                corners.push(*corner);
                *newest
            });
        }
        corners.iter().for_each(|&corner| latest[self.point(corner)] = NONE);
        let mut order: Vec<(u32, u32)> = corners.iter().map(|&corner| self.point(corner) as u32).zip(0..).collect();
        order.sort_unstable();
        let mut place = previous;
        order.iter().zip(0..).for_each(|(&(_, old), new)| place[old as usize] = new);
        triangles.iter_mut().for_each(|vertex| *vertex = place[*vertex as usize]);
        progress.map(&order, |&(_, old)| corners[old as usize])
    }

    fn attributes(&self, gltf: &mut Gltf, corners: &[u32]) -> Value {
        let Self { mesh, binding, .. } = self;
        let each = || corners.iter().map(|&corner| corner as usize);
        let position = |corner| binding.to_stored.transform_point3(vector(mesh.vertex_position[corner])).as_vec3();
        let mut attributes = json!({"POSITION": gltf.push_positions(&each().map(position).collect::<Vec<_>>())});
        if mesh.vertex_normal.exists || self.smooth.is_some() {
            let normal = |corner: usize| {
                let own = self
                    .smooth
                    .as_ref()
                    .map_or_else(|| vector(mesh.vertex_normal[corner]), |smooth| smooth[self.point(corner as u32)]);
                (self.normal_matrix * own).normalize_or(DVec3::Y).as_vec3()
            };
            attributes["NORMAL"] = gltf.push_attribute(&each().map(normal).collect::<Vec<_>>(), 3).into();
        }
        for (number, set) in mesh.uv_sets.iter().enumerate() {
            let uvs: Vec<Vec2> = each().map(|corner| uv(set, corner)).collect();
            attributes[format!("TEXCOORD_{number}")] = gltf.push_attribute(&uvs, 2).into();
        }
        for (number, set) in mesh.color_sets.iter().enumerate() {
            let colours: Vec<Vec4> = each().map(|corner| colour(set, corner)).collect();
            attributes[format!("COLOR_{number}")] = gltf.push_attribute(&colours, 4).into();
        }
        if let Some((_, skin)) = &binding.skin {
            let slots = || {
                corners.iter().flat_map(|&corner| {
                    self.point(corner) * skin.influences..(self.point(corner) + 1) * skin.influences
                })
            };
            let (joints, weights) = slots().map(|slot| (skin.joints[slot], skin.weights[slot])).unzip();
            let identity: Vec<u16> = (0..binding.joint_count).map(|joint| joint as u16).collect();
            push_weights(
                gltf,
                &mut attributes,
                &Skin { influences: skin.influences, joints, weights },
                0..corners.len(),
                &identity,
            );
        }
        attributes
    }

    fn target(&self, gltf: &mut Gltf, shape: &ufbx::BlendShape, corners: &[u32]) -> Value {
        let at_corners = |offsets: &[ufbx::Vec3], matrix: DMat3| {
            let mut dense = vec![Vec3::ZERO; self.mesh.num_vertices];
            for (&point, &offset) in shape.offset_vertices.iter().zip(offsets) {
                let offset = (matrix * vector(offset)).as_vec3();
                dense.get_mut(point as usize).into_iter().filter(|_| offset.is_finite()).for_each(|sum| *sum += offset);
            }
            corners.iter().map(|&corner| dense[self.point(corner)]).collect::<Vec<_>>()
        };
        let linear = self.binding.to_stored.matrix3;
        let mut target = json!({"POSITION": gltf.push_offsets(&at_corners(&shape.position_offsets, linear))});
        if self.mesh.vertex_normal.exists && shape.normal_offsets.iter().any(|&offset| vector(offset) != DVec3::ZERO) {
            let unscaled = self.normal_matrix * linear.determinant().abs().cbrt();
            target["NORMAL"] = gltf.push_offsets(&at_corners(&shape.normal_offsets, unscaled)).into();
        }
        target
    }
}
