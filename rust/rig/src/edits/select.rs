//! Ways to pick vertices that outlast a change to the mesh.

use std::collections::BTreeSet;

use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};
use sinew_core::{Mesh, Part};
use sinew_geometry::{Surface, closest_on_triangle};

/// A point further than this share of the mesh's size from every shell picks none.
const SHELL_REACH: f32 = 0.05;
/// The most names that a warning lists.
const MOST_HINTED: usize = 24;

/// Some of a mesh's vertices.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
#[non_exhaustive]
pub enum Selection {
    /// Every part of this name.
    Part(String),
    /// Every part that has this material.
    Material(String),
    /// The connected piece nearest to this point.
    Shell(Vec3),
    /// Everything in a sphere.
    #[allow(missing_docs)]
    Sphere {
        #[serde(alias = "center")]
        centre: Vec3,
        radius: f32,
    },
    /// Everything in an axis-aligned box.
    #[allow(missing_docs)]
    Box { min: Vec3, max: Vec3 },
}

impl Selection {
    pub(super) fn is_valid(&self) -> bool {
        match *self {
            Self::Part(_) | Self::Material(_) => true,
            Self::Shell(point) => point.is_finite(),
            Self::Sphere { centre, radius } => centre.is_finite() && radius.is_finite() && radius > 0.0,
            Self::Box { min, max } => min.is_finite() && max.is_finite() && min.cmple(max).all(),
        }
    }

    pub(super) fn transform(&mut self, origin: Vec3, scale: f32) {
        let moved = |point: Vec3| (point - origin) * scale;
        match self {
            Self::Part(_) | Self::Material(_) => {}
            Self::Shell(point) => *point = moved(*point),
            Self::Sphere { centre, radius } => (*centre, *radius) = (moved(*centre), *radius * scale),
            Self::Box { min, max } => (*min, *max) = (moved(*min), moved(*max)),
        }
    }

    /// The source vertices in any of some selections, in order.
    pub(super) fn vertices<'a>(
        selections: impl IntoIterator<Item = &'a Self>,
        mesh: &Mesh,
        surface: &Surface,
    ) -> Vec<u32> {
        let mut picked = vec![false; mesh.positions.len()];
        for selection in selections {
            for vertex in selection.pick(mesh, surface) {
                picked[vertex as usize] = true;
            }
        }
        (0..picked.len() as u32).filter(|&vertex| picked[vertex as usize]).collect()
    }

    /// What to add to a warning that some selections are empty: the names that the mesh does have.
    pub(super) fn hint(selections: &[Self], mesh: &Mesh) -> String {
        let listed = |kind: &str, name: fn(&Part) -> &str| {
            let names: BTreeSet<&str> = mesh.parts.iter().map(name).collect();
            format!(": its {kind} are {:?}", names.into_iter().take(MOST_HINTED).collect::<Vec<_>>())
        };
        let hints = selections.iter().filter_map(|selection| match selection {
            Self::Part(_) => Some(listed("parts", |part| &part.name)),
            Self::Material(_) => Some(listed("materials", |part| &part.material)),
            _ => None,
        });
        hints.take(1).collect()
    }

    fn pick(&self, mesh: &Mesh, surface: &Surface) -> Vec<u32> {
        let parts = |wanted: &dyn Fn(&Part) -> bool| {
            let rows = mesh.parts.iter().filter(|part| wanted(part)).flat_map(|part| part.vertices.clone());
            rows.map(|vertex| vertex as u32).collect()
        };
        match *self {
            Self::Part(ref name) => parts(&|part| part.name == *name),
            Self::Material(ref name) => parts(&|part| part.material == *name),
            Self::Shell(point) => {
                let shell = nearest_shell(surface, point);
                surface.vertices_where(|point| Some(surface.shell_of_point[point]) == shell)
            }
            Self::Sphere { centre, radius } => surface.vertices_where(|p| surface.points[p].distance(centre) <= radius),
            Self::Box { min, max } => {
                surface.vertices_where(|p| surface.points[p].clamp(min, max) == surface.points[p])
            }
        }
    }
}

fn nearest_shell(surface: &Surface, point: Vec3) -> Option<u32> {
    let distance = |triangle: usize| distance_to_triangle(point, surface.corners(triangle));
    let distances = (0..surface.triangles.len()).map(|triangle| (triangle, distance(triangle)));
    let near = distances.filter(|&(_, distance)| distance <= SHELL_REACH * surface.bounds.size());
    let (triangle, _) = near.min_by(|a, b| a.1.total_cmp(&b.1))?;
    Some(surface.shell_of_point[surface.triangles[triangle][0] as usize])
}

fn distance_to_triangle(point: Vec3, corners: [Vec3; 3]) -> f32 {
    let [a, b, c] = corners;
    point.distance(Mat3::from_cols(a, b, c) * closest_on_triangle(point, corners))
}
