//! One part of a copy as a primitive, with every attribute that its source has.

use glam::{Mat3, Vec2, Vec3};
use serde_json::{Value, json};
use sinew_core::{Mesh, Result};
use sinew_derived::{Origin, Vertex};

use crate::{
    error::invalid,
    gltf::{
        Block, Component, Gltf, Usage,
        json::{self, entries, items},
        primitives,
    },
    patch::{Linear, read_rows},
};

/// The attribute that holds each vertex's index in the first source, or -1.
const MAP: &str = "_SOURCE_VERTEX";

/// One of the source's parts.
pub(super) struct Source<'a> {
    gltf: &'a Gltf,
    pub mesh: &'a Mesh,
    pub block: &'a Block,
    pub primitive: &'a Value,
}

impl<'a> Source<'a> {
    pub fn new(gltf: &'a Gltf, mesh: &'a Mesh, block: &'a Block, number: usize) -> Self {
        Self { gltf, mesh, block, primitive: &primitives(gltf, &gltf.list("nodes")[block.node])[number] }
    }

    /// A point over the block's own rows. One that is outside the block rides on `stand_in`.
    fn local(&self, origin: &Origin, stand_in: u32) -> Origin {
        let rows = &self.block.rows;
        match origin.vertices.iter().all(|&vertex| rows.contains(&(vertex as usize))) {
            true => Origin { vertices: origin.vertices.map(|vertex| vertex - rows.start as u32), ..*origin },
            false => Origin::riding(stand_in),
        }
    }

    /// An attribute's numbers, and how many there are to a row.
    fn floats(&self, accessor: &Value) -> Result<(Vec<f32>, usize)> {
        let shape = self.gltf.accessor(accessor)?.1;
        if shape.count != self.block.rows.len() {
            return Err(invalid(format!("accessor {accessor} does not have a row for each vertex")));
        }
        Ok((self.gltf.floats(accessor, shape.width)?, shape.width))
    }

    /// `material` is a new one's index, and whether it has a texture.
    pub fn derive(
        &self,
        gltf: &mut Gltf,
        (vertices, mut triangles): (&[Vertex], Vec<[u32; 3]>),
        material: Option<(usize, bool)>,
        has_targets: bool,
    ) -> Result<Value> {
        let looks: Vec<Origin> = vertices.iter().map(|vertex| self.local(&vertex.look, 0)).collect();
        let places: Vec<Origin> =
            vertices.iter().zip(&looks).map(|(vertex, look)| self.local(&vertex.place, look.nearest())).collect();
        let mut attributes = self.geometry(gltf, vertices, &places)?;
        for (name, accessor) in entries(&self.primitive["attributes"]) {
            let is_weight = name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_");
            if ["POSITION", "NORMAL", MAP].contains(&name.as_str()) || material.is_some() && !is_weight {
                continue;
            }
            let (values, width) = self.floats(accessor)?;
            let row = |vertex: u32| &values[vertex as usize * width..][..width];
            let nearest = places.iter().flat_map(|place| row(place.nearest())).copied();
            attributes[name] = if name.starts_with("JOINTS_") {
                let joints: Vec<u16> = nearest.map(|joint| joint as u16).collect();
                gltf.push_accessor(&joints, Component::U16, width, Usage::Vertices)
            } else if is_weight {
                gltf.push_attribute(&nearest.collect::<Vec<f32>>(), width)
            } else {
                let blend = |look: &Origin, at: usize| look.shares.dot(look.vertices.map(|own| row(own)[at]).into());
                let mut rows: Vec<f32> =
                    looks.iter().flat_map(|own| (0..width).map(move |at| blend(own, at))).collect();
                for row in rows.chunks_mut(width).filter(|_| name == "TANGENT" && width == 4) {
                    Vec3::from_slice(row).normalize_or(Vec3::X).extend(1_f32.copysign(row[3])).write_to_slice(row);
                }
                rows.iter_mut().filter(|_| name.starts_with("COLOR_")).for_each(|own| *own = own.clamp(0.0, 1.0));
                gltf.push_attribute(&rows, width)
            }
            .into();
        }
        attributes[MAP] = self.map(gltf, &places)?.into();
        let mut primitive = if material.is_some() { json!({}) } else { self.primitive.clone() };
        if let Some((material, is_textured)) = material {
            primitive["material"] = material.into();
            if is_textured {
                let uvs: Vec<Vec2> = vertices.iter().map(|vertex| vertex.uv).collect();
                attributes["TEXCOORD_0"] = gltf.push_attribute(&uvs, 2).into();
            }
        }
        triangles.iter_mut().filter(|_| self.block.placement.mirrors()).for_each(|triangle| triangle.swap(1, 2));
        json::remove(&mut primitive, "mode");
        primitive["indices"] = gltf.push_indices(triangles.as_flattened()).into();
        let targets = items(&self.primitive["targets"]).iter().filter(|_| has_targets);
        let targets = targets.map(|target| self.target(gltf, target, &attributes, &places)).collect::<Result<_>>()?;
        json::set_list::<Value>(&mut primitive, "targets", targets);
        primitive["attributes"] = attributes;
        Ok(primitive)
    }

    /// Positions and normals, in the space that the source's are stored in.
    fn geometry(&self, gltf: &mut Gltf, vertices: &[Vertex], places: &[Origin]) -> Result<Value> {
        let (attributes, count) = (&self.primitive["attributes"], self.block.rows.len());
        let (stored, linear) =
            (read_rows(self.gltf, &attributes["POSITION"], count)?, Linear::of(&self.block.placement));
        let position = |(vertex, place): (&Vertex, &Origin)| {
            let row = place.nearest() as usize;
            let moved = (vertex.position - self.mesh.positions[self.block.rows.start + row]).as_dvec3();
            let moved = (linear.for_offsets(row).as_dmat3().inverse() * moved).as_vec3();
            stored[row] + if moved.is_finite() { moved } else { Vec3::ZERO }
        };
        let positions: Vec<Vec3> = vertices.iter().zip(places).map(position).collect();
        let mut made = json!({"POSITION": gltf.push_positions(&positions)});
        let own = attributes.get("NORMAL").map(|accessor| read_rows(self.gltf, accessor, count)).transpose()?;
        if own.is_some() || vertices.iter().all(|vertex| vertex.normal != Vec3::ZERO) {
            let normal = |(vertex, place): (&Vertex, &Origin)| match (&own, vertex.normal) {
                (Some(own), Vec3::ZERO) if place.shares == Vec3::X || place.is_new() => own[place.nearest() as usize],
                (Some(own), Vec3::ZERO) => place.blend(own),
                (_, world) => Mat3::transpose(&linear.for_offsets(place.nearest() as usize)) * world,
            };
            let normals = vertices.iter().zip(places).map(|own| normal(own).as_dvec3().normalize_or(glam::DVec3::Y));
            made["NORMAL"] = gltf.push_attribute(&normals.map(|own| own.as_vec3()).collect::<Vec<_>>(), 3).into();
        }
        Ok(made)
    }

    /// A copy of a copy still leads back to the first source.
    fn map(&self, gltf: &mut Gltf, places: &[Origin]) -> Result<usize> {
        let earlier = self.primitive["attributes"].get(MAP).map(|accessor| self.floats(accessor)).transpose()?;
        let index = |place: &Origin| match (&earlier, place.nearest() as usize) {
            _ if place.is_new() => -1.0,
            (Some((earlier, width)), row) => earlier[row * width],
            (None, row) => (self.block.rows.start + row) as f32,
        };
        Ok(gltf.push_attribute(&places.iter().map(index).collect::<Vec<f32>>(), 1))
    }

    fn target(&self, gltf: &mut Gltf, target: &Value, attributes: &Value, places: &[Origin]) -> Result<Value> {
        let mut made = json!({});
        for name in ["POSITION", "NORMAL", "TANGENT"].into_iter().filter(|name| attributes.get(name).is_some()) {
            let offsets = match target.get(name) {
                Some(accessor) => read_rows(self.gltf, accessor, self.block.rows.len())?,
                None if name == "POSITION" => vec![Vec3::ZERO; self.block.rows.len()],
                None => continue,
            };
            made[name] = gltf.push_offsets(&places.iter().map(|own| own.blend(&offsets)).collect::<Vec<_>>()).into();
        }
        Ok(made)
    }
}
