//! A changed copy of a mesh, and the map from it back to the source.

mod origin;
mod texture;

use glam::{Vec2, Vec3};
pub use origin::Origin;
use sinew_core::{Mesh, Part};
use sinew_morphs::Morph;
pub use texture::{Texture, to_linear, to_srgb};

/// The linear colour of a place on one of a mesh's triangles, given each corner's share of it.
pub type Painter<'a> = &'a (dyn Fn(usize, Vec3) -> Vec3 + Sync);

/// A material that the source does not have. It is opaque and no metal.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Its name.
    pub name: String,
    /// Linear RGB, which multiplies the texture.
    pub colour: Vec3,
    /// From 0 to 1, as in glTF.
    pub roughness: f32,
    /// Its base colour texture.
    pub texture: Option<Texture>,
}

impl Material {
    /// A material of one colour.
    pub fn plain(name: &str, colour: Vec3, roughness: f32) -> Self {
        Self { name: name.into(), colour, roughness, texture: None }
    }
}

/// Where one of a copy's parts belongs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Home {
    /// The source's part that it comes from. A new part is drawn with this one.
    pub part: usize,
    /// Its index in [`Derived::materials`], or `None` for that part's own.
    pub material: Option<usize>,
    /// Whether it has been split off with the head.
    pub is_head: bool,
}

impl Home {
    /// A part of the source, with its own material or a new one.
    pub fn new(part: usize, material: Option<usize>) -> Self {
        Self { part, material, is_head: false }
    }
}

/// One vertex of a copy.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vertex {
    /// In the world.
    pub position: Vec3,
    /// The point of the source whose weights, shapes and normal it takes.
    pub place: Origin,
    /// The point whose texture coordinates, colour and tangent it takes. It is always in the part's own source.
    pub look: Origin,
    /// Its unit normal, or zero to take that of its place.
    pub normal: Vec3,
    /// Where it is on a new material's texture, from the top left.
    pub uv: Vec2,
}

impl Vertex {
    /// A vertex that takes everything but its position from one point of the source.
    pub fn new(position: Vec3, origin: Origin) -> Self {
        Self { position, place: origin, look: origin, normal: Vec3::ZERO, uv: Vec2::ZERO }
    }
}

/// A changed copy of a mesh. Its parts cover it in order, and share no vertices.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Derived {
    /// The copy itself.
    pub mesh: Mesh,
    /// What each of its vertices takes from the source.
    pub vertices: Vec<Vertex>,
    /// One for each of its parts.
    pub homes: Vec<Home>,
    /// The materials that it adds.
    pub materials: Vec<Material>,
    /// Whether its head is apart, so that no other part needs morph targets.
    pub is_split: bool,
}

impl Derived {
    /// A copy in which nothing is changed, except that unused vertices are left out.
    pub fn of(source: &Mesh) -> Self {
        let (mut copy, mut scratch) = (Self::default(), Vec::new());
        let vertex = |index: u32| Vertex::new(source.positions[index as usize], Origin::vertex(index));
        for (number, part) in source.parts.iter().enumerate() {
            let triangles = &source.triangles[part.triangles.clone()];
            copy.add_part(source, Home::new(number, None), triangles, vertex, &mut scratch);
        }
        copy
    }

    /// Adds a part, unless it has no triangles. Their corners are any small numbers, of which `vertex` makes vertices.
    ///
    /// `scratch` starts empty, and saves a mesh of many parts from clearing a long table for each.
    pub fn add_part(
        &mut self,
        source: &Mesh,
        home: Home,
        triangles: &[[u32; 3]],
        vertex: impl Fn(u32) -> Vertex,
        scratch: &mut Vec<u32>,
    ) {
        let Some(&last) = triangles.as_flattened().iter().max() else { return };
        let (first_vertex, first_triangle) = (self.vertices.len(), self.mesh.triangles.len());
        // It holds each corner's vertex plus one, so whatever an earlier part left there is at most `first_vertex`.
        scratch.resize(scratch.len().max(last as usize + 1), 0);
        for triangle in triangles {
            self.mesh.triangles.push(triangle.map(|corner| {
                if scratch[corner as usize] as usize <= first_vertex {
                    self.vertices.push(vertex(corner));
                    scratch[corner as usize] = self.vertices.len() as u32;
                }
                scratch[corner as usize] - 1
            }));
        }
        self.mesh.positions.extend(self.vertices[first_vertex..].iter().map(|vertex| vertex.position));
        let own = &source.parts[home.part];
        self.mesh.parts.push(Part {
            name: own.name.clone(),
            material: home.material.map_or(&own.material, |material| &self.materials[material].name).clone(),
            vertices: first_vertex..self.vertices.len(),
            triangles: first_triangle..self.mesh.triangles.len(),
        });
        self.homes.push(home);
    }

    /// Each vertex's unit normal, given the source's. It is zero where the source has none.
    pub fn normals(&self, source: &[Vec3]) -> Vec<Vec3> {
        let normal = |vertex: &Vertex| match vertex.normal {
            Vec3::ZERO if !source.is_empty() => vertex.place.blend(source).normalize_or_zero(),
            own => own,
        };
        self.vertices.iter().map(normal).collect()
    }

    /// The source's morph targets, on the copy. `count` is the number of the source's vertices.
    pub fn carry(&self, morphs: &[Morph], count: usize) -> Vec<Morph> {
        let mut dense = vec![Vec3::ZERO; if morphs.is_empty() { 0 } else { count }];
        let mut carry = |offsets: &[(u32, Vec3)]| {
            offsets.iter().for_each(|&(vertex, offset)| dense[vertex as usize] += offset);
            let blends = (0..).zip(&self.vertices).map(|(index, vertex)| (index, vertex.place.blend(&dense)));
            let carried = blends.take_while(|_| !offsets.is_empty()).filter(|own| own.1 != Vec3::ZERO).collect();
            offsets.iter().for_each(|&(vertex, _)| dense[vertex as usize] = Vec3::ZERO);
            carried
        };
        let each = |morph: &Morph| Morph {
            name: morph.name.clone(),
            offsets: carry(&morph.offsets),
            normals: carry(&morph.normals),
        };
        morphs.iter().map(each).collect()
    }
}
