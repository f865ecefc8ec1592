//! What is wrong with a mesh.

mod shape;
mod topology;

use glam::Vec3;
use serde::Serialize;
use sinew_core::{Mesh, Progress, Result};
use sinew_geometry::Surface;

use crate::{Fault, Finding, Place, REPORT_VERSION, finding::worst_first};

/// A mesh's figures and faults.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MeshReport {
    /// [`REPORT_VERSION`].
    pub version: u32,
    /// Vertices as stored.
    pub vertices: usize,
    /// Triangles as stored.
    pub triangles: usize,
    /// Connected pieces, once doubled vertices are merged.
    pub shells: usize,
    /// The sides of the box around it.
    pub extent: Vec3,
    /// The share of the surface that has a mirror image, from 0 to 1.
    pub symmetry: f32,
    /// The faults, worst first.
    pub findings: Vec<Finding>,
}

/// Examines a mesh. One that fails [`Mesh::validate`] gets a single error.
pub fn check_mesh(mesh: &Mesh) -> MeshReport {
    Progress::unstoppable(|progress| try_check_mesh(mesh, progress))
}

/// As [`check_mesh`], unless it is cancelled.
pub fn try_check_mesh(mesh: &Mesh, progress: &Progress) -> Result<MeshReport> {
    let (vertices, triangles) = (mesh.positions.len(), mesh.triangles.len());
    let report = MeshReport { version: REPORT_VERSION, vertices, triangles, ..MeshReport::default() };
    if let Err(error) = mesh.validate() {
        return Ok(MeshReport { findings: vec![Finding::new(Fault::Unusable, error.to_string())], ..report });
    }
    let welded = Welded::new(mesh, progress)?;
    let (shape, topology) = rayon::join(|| shape::examine(&welded, progress), || topology::examine(&welded, progress));
    let ((symmetry, shape), topology) = (shape?, topology?);
    Ok(MeshReport {
        shells: welded.surface.shells.iter().filter(|shell| !shell.triangles.is_empty()).count(),
        extent: welded.surface.bounds.extent(),
        symmetry,
        findings: worst_first(shape.into_iter().chain(topology).collect()),
        ..report
    })
}

/// A mesh beside its welded surface, with the way back from one to the other.
pub(crate) struct Welded<'a> {
    pub mesh: &'a Mesh,
    pub surface: Surface,
    /// The first source vertex at each point.
    pub vertex_of_point: Vec<u32>,
}

impl<'a> Welded<'a> {
    pub fn new(mesh: &'a Mesh, progress: &Progress) -> Result<Self> {
        let surface = Surface::try_new(mesh, progress)?;
        let mut vertex_of_point = vec![0; surface.points.len()];
        for (vertex, &point) in surface.point_of_vertex.iter().enumerate().rev() {
            vertex_of_point[point as usize] = vertex as u32;
        }
        Ok(Self { mesh, surface, vertex_of_point })
    }

    pub fn place_of_point(&self, point: u32) -> Place {
        Place::vertex(self.mesh, self.vertex_of_point[point as usize])
    }

    pub fn place_of_triangle(&self, triangle: u32) -> Place {
        self.place_of_point(self.surface.triangles[triangle as usize][0])
    }

    /// About `count` triangles, evenly spread by area. A large one may come more than once.
    pub fn spread_triangles(&self, count: usize) -> Vec<usize> {
        let areas = || (0..self.surface.triangles.len()).map(|triangle| f64::from(self.surface.area(triangle)));
        let step = areas().sum::<f64>() / count as f64;
        let (mut chosen, mut passed) = (Vec::new(), 0.0);
        for (triangle, area) in areas().enumerate() {
            passed += area;
            while chosen.len() < count && (chosen.len() as f64 + 0.5) * step < passed {
                chosen.push(triangle);
            }
        }
        chosen
    }
}
