//! Gathers a document's primitives into one world-space mesh, and remembers where each came from.

use std::ops::Range;

use glam::{Affine3A, DAffine3, Vec3};
use serde_json::Value;
use sinew_core::{Mesh, Part, Result, Skin};

use super::{
    Gltf, Tree, bind_pose,
    json::{self, entries, index, items, text},
    sizes,
    source_rig::{Joints, WeightReader},
};
use crate::{
    SourceRig,
    error::{check_counts, invalid},
};

const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

/// How stored vertices reach the world at rest.
#[derive(Clone, Debug)]
pub(crate) enum Placement {
    Uniform(DAffine3),
    /// A skin that cannot be put in its bind pose moves each vertex differently.
    Posed(Vec<Affine3A>),
}

/// The vertices of one primitive at one node, or of several that share them.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub node: usize,
    pub primitives: Vec<usize>,
    /// Its rows in the mesh.
    pub rows: Range<usize>,
    pub placement: Placement,
    pub skinned: bool,
}

/// The link between a document and the mesh and skeleton that were read from it.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    /// Its world transforms are those of the bind pose, if `unposed`.
    pub tree: Tree,
    /// Whether the file's joints are in a pose, which has been undone.
    pub unposed: bool,
    pub blocks: Vec<Block>,
    pub joints: Joints,
}

impl Placement {
    /// A transform, or the identity if it moves none of the points by more than rounding error.
    pub fn uniform(transform: DAffine3, points: &[Vec3]) -> Self {
        Self::Uniform(if same_effect(&transform, &DAffine3::IDENTITY, reach(points)) {
            DAffine3::IDENTITY
        } else {
            transform
        })
    }

    /// Whether it shows triangles' other side, so that placed ones have to be turned over.
    pub fn mirrors(&self) -> bool {
        match self {
            Self::Uniform(transform) => transform.matrix3.determinant() < 0.0,
            Self::Posed(each) => each.first().is_some_and(|own| own.matrix3.determinant() < 0.0),
        }
    }

    pub fn apply(&self, points: &mut [Vec3]) {
        match self {
            Self::Uniform(transform) if *transform == DAffine3::IDENTITY => {}
            Self::Uniform(transform) => {
                points.iter_mut().for_each(|point| *point = transform.transform_point3(point.as_dvec3()).as_vec3());
            }
            Self::Posed(each) => {
                points.iter_mut().zip(each).for_each(|(point, own)| *point = own.transform_point3(*point))
            }
        }
    }
}

/// The greatest coordinate.
pub(super) fn reach(points: &[Vec3]) -> f64 {
    points.iter().fold(Vec3::ZERO, |most, point| most.max(point.abs())).max_element().into()
}

/// Whether two transforms agree, as far as the single precision of their sources can tell, on points within `reach`.
pub(super) fn same_effect(a: &DAffine3, b: &DAffine3, reach: f64) -> bool {
    const TOLERANCE: f64 = 4e-6;
    let tolerance = TOLERANCE * b.matrix3.x_axis.length();
    a.matrix3.abs_diff_eq(b.matrix3, tolerance) && a.translation.abs_diff_eq(b.translation, tolerance * reach)
}

impl Layout {
    pub fn extract(gltf: &Gltf, warnings: &mut Vec<String>) -> Result<(Self, Mesh, Option<SourceRig>)> {
        let tree = Tree::of(gltf)?;
        let instances = instances(gltf, &tree, warnings)?;
        let joints = Joints::of(gltf, &tree, &instances)?;
        warnings.extend(joints.repeated_names(gltf));
        let mut layout = Self { tree, unposed: false, blocks: find_blocks(gltf, &instances)?, joints };
        let (mut mesh, skin) = layout.gather(gltf)?;
        if let Some(world) = bind_pose::world(gltf, &layout, &skin)? {
            (layout.tree.world, layout.unposed) = (world, true);
            (mesh, _) = layout.gather(gltf)?;
        }
        let rig = layout.joints.skeleton(gltf, &layout.tree)?.map(|skeleton| {
            let joint_of = |node: usize| layout.joints.carrier.get(node)?.filter(|_| layout.joints.contains(node));
            SourceRig { springs: super::vrm::springs(&gltf.json, &skeleton, joint_of), skeleton, skin }
        });
        Ok((layout, mesh, rig))
    }

    /// Places every block, and reads its vertices and weights.
    fn gather(&mut self, gltf: &Gltf) -> Result<(Mesh, Skin)> {
        let Self { tree, blocks, joints, .. } = self;
        let mut mesh = Mesh::default();
        let mut weights = WeightReader::new(gltf, tree, joints, blocks);
        for block in blocks {
            let node = &gltf.list("nodes")[block.node];
            let attributes = &primitives(gltf, node)[block.primitives[0]]["attributes"];
            let mut points = gltf.vectors(&attributes["POSITION"])?;
            let skinned = weights.read(block, attributes, &points)?;
            block.skinned = skinned.is_some();
            block.placement = skinned.unwrap_or_else(|| Placement::uniform(tree.world[block.node], &points));
            block.placement.apply(&mut points);
            mesh.positions.append(&mut points);
            add_parts(gltf, block, &mut mesh)?;
        }
        if mesh.triangles.is_empty() {
            return Err(invalid("the file holds no mesh: it has no triangles"));
        }
        mesh.validate()?;
        Ok((mesh, weights.finish()))
    }

    pub fn vertex_count(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.rows.end)
    }
}

fn mesh_of<'a>(gltf: &'a Gltf, node: &Value) -> &'a Value {
    index(&node["mesh"]).map_or(&Value::Null, |mesh| &gltf.json["meshes"][mesh])
}

pub(crate) fn primitives<'a>(gltf: &'a Gltf, node: &Value) -> &'a [Value] {
    items(&mesh_of(gltf, node)["primitives"])
}

/// The nodes that show a mesh, in the order of their meshes: those of the default scene, or all if it has none.
fn instances(gltf: &Gltf, tree: &Tree, warnings: &mut Vec<String>) -> Result<Vec<usize>> {
    let mut found = Vec::new();
    for (number, node) in gltf.list("nodes").iter().enumerate() {
        if let Some(mesh) = node.get("mesh") {
            found.push((json::reference(mesh, gltf.list("meshes").len(), "mesh")?, number));
        }
    }
    found.sort_unstable();
    let shown = tree.members(&gltf.json["scenes"][index(&gltf.json["scene"]).unwrap_or(0)]);
    let hidden = found.iter().filter(|&&(_, node)| !shown[node]).count();
    if hidden > 0 && hidden < found.len() {
        warnings.push(format!("meshes outside the default scene get no weights: there are {hidden}"));
        found.retain(|&(_, node)| shown[node]);
    }
    let is_morphed = |node: &Value| {
        let weights = node.get("weights").unwrap_or(&mesh_of(gltf, node)["weights"]);
        items(weights).iter().any(|weight| weight.as_f64().is_some_and(|weight| weight != 0.0))
    };
    let mut described = 0;
    for node in found.iter().map(|&(_, node)| &gltf.list("nodes")[node]) {
        let names = primitives(gltf, node).iter().map(|own| name_of(gltf, node).len() + material_of(gltf, own).len());
        described += sizes::length(mesh_of(gltf, node)) + names.sum::<usize>();
        sizes::check_descriptions(described)?;
    }
    if let Some(node) = found.iter().map(|&(_, node)| &gltf.list("nodes")[node]).find(|node| is_morphed(node)) {
        let name = name_of(gltf, node);
        warnings.push(format!("mesh {name:?} starts with morph weights: they are kept, but it is read without them"));
    }
    Ok(found.into_iter().map(|(_, node)| node).collect())
}

fn name_of<'a>(gltf: &'a Gltf, node: &'a Value) -> &'a str {
    mesh_of(gltf, node)["name"].as_str().unwrap_or(text(&node["name"]))
}

fn material_of<'a>(gltf: &'a Gltf, primitive: &Value) -> &'a str {
    index(&primitive["material"]).map_or("", |material| text(&gltf.json["materials"][material]["name"]))
}

/// Every attribute and morph target has to have a row for each vertex.
fn check_rows(gltf: &Gltf, primitive: &Value, vertices: usize) -> Result<()> {
    for (name, accessor) in items(&primitive["targets"]).iter().chain([&primitive["attributes"]]).flat_map(entries) {
        let rows = gltf.accessor(accessor)?.1.count;
        if rows != vertices {
            return Err(invalid(format!("{name} of accessor {accessor} has {rows} rows for {vertices} vertices")));
        }
    }
    for (name, width) in [("NORMAL", 3), ("TANGENT", 4)] {
        if let Some(accessor) = primitive["attributes"].get(name)
            && gltf.accessor(accessor)?.1.width != width
        {
            return Err(invalid(format!("{name} of accessor {accessor} does not have {width} numbers a row")));
        }
    }
    Ok(())
}

/// Lays out the rows from counts alone, so that a mesh past the limits is refused before it is read.
fn find_blocks(gltf: &Gltf, instances: &[usize]) -> Result<Vec<Block>> {
    let (mut blocks, mut vertices, mut triangles) = (Vec::<Block>::new(), 0, 0);
    for &node in instances {
        let primitives = primitives(gltf, &gltf.list("nodes")[node]);
        for (number, primitive) in primitives.iter().enumerate() {
            let Some(positions) = primitive["attributes"].get("POSITION") else { continue };
            let count = gltf.accessor(positions)?.1.count;
            let corners =
                primitive.get("indices").map_or(Ok(count), |list| gltf.accessor(list).map(|list| list.1.count))?;
            let is_run = matches!(index(&primitive["mode"]), Some(STRIP | FAN));
            triangles += if is_run { corners.saturating_sub(2) } else { corners / 3 };
            let shares = |block: &&mut Block| {
                block.node == node
                    && ["attributes", "targets"]
                        .iter()
                        .all(|key| primitives[block.primitives[0]][key] == primitive[key])
            };
            match blocks.last_mut().filter(shares) {
                Some(block) => block.primitives.push(number),
                None if count == 0 => return Err(invalid(format!("accessor {positions} is empty"))),
                None => {
                    let (rows, placement) = (vertices..vertices + count, Placement::Uniform(DAffine3::IDENTITY));
                    blocks.push(Block { node, primitives: vec![number], rows, placement, skinned: false });
                    vertices += count;
                }
            }
            check_counts(vertices, triangles)?;
            check_rows(gltf, primitive, count)?;
        }
    }
    Ok(blocks)
}

fn add_parts(gltf: &Gltf, block: &Block, mesh: &mut Mesh) -> Result<()> {
    let node = &gltf.list("nodes")[block.node];
    for &number in &block.primitives {
        let primitive = &primitives(gltf, node)[number];
        let mut triangles = gltf.triangles(primitive, block.rows.len())?.unwrap_or_default();
        if block.placement.mirrors() {
            triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        let start = mesh.triangles.len();
        mesh.triangles.extend(triangles.iter().map(|triangle| triangle.map(|corner| corner + block.rows.start as u32)));
        let used = || mesh.triangles[start..].as_flattened().iter().map(|&corner| corner as usize);
        let vertices = match block.primitives.len() {
            1 => block.rows.clone(),
            _ => used().min().zip(used().max()).map_or(block.rows.clone(), |(first, last)| first..last + 1),
        };
        mesh.parts.push(Part {
            name: name_of(gltf, node).into(),
            material: material_of(gltf, primitive).into(),
            vertices,
            triangles: start..mesh.triangles.len(),
        });
    }
    Ok(())
}

impl Gltf {
    /// A primitive's triangles, or `None` for points and lines.
    pub fn triangles(&self, primitive: &Value, vertices: usize) -> Result<Option<Vec<[u32; 3]>>> {
        let corners = match primitive.get("indices") {
            Some(indices) => self.integers(indices, 1)?,
            None => (0..vertices as u32).collect(),
        };
        if let Some(corner) = corners.iter().find(|&&corner| corner as usize >= vertices) {
            return Err(invalid(format!("a triangle uses vertex {corner} of a primitive that has only {vertices}")));
        }
        let runs = corners.windows(3);
        Ok(match index(&primitive["mode"]).unwrap_or(TRIANGLES) {
            TRIANGLES => Some(corners.as_chunks().0.to_vec()),
            STRIP => Some(runs.enumerate().map(|(step, run)| [run[0], run[1 + step % 2], run[2 - step % 2]]).collect()),
            FAN => Some(runs.map(|run| [run[1], run[2], corners[0]]).collect()),
            _ => None,
        })
    }
}
