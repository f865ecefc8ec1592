//! STL, binary or text. Each triangle has its own three vertices, as in the file.

use glam::Vec3;
use serde_json::json;
use sinew_core::{Progress, Result};

use crate::{
    build::{add_mesh_node, finish_scene, matte},
    error::{check_counts, invalid},
    gltf::{Gltf, check_node_count},
};

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;

pub(crate) fn load(bytes: &[u8], progress: &Progress) -> Result<Gltf> {
    // Binary headers often start with "solid" too, but text has no zero byte, and a facet count always has one.
    let is_text =
        !bytes.iter().take(HEADER_BYTES).any(|&byte| byte == 0) && binary_length(bytes) != Some(bytes.len() as u64);
    let solids = if is_text {
        from_text(&String::from_utf8_lossy(bytes), progress)?
    } else {
        vec![("".into(), from_binary(bytes)?)]
    };
    check_node_count(solids.len())?;
    let mut gltf = Gltf::new();
    let material = gltf.push("materials", matte("Material"));
    for (name, corners) in solids.iter().filter(|(_, corners)| !corners.is_empty()) {
        progress.check()?;
        let primitive = json!({"attributes": {"POSITION": gltf.push_positions(corners)}, "material": material});
        add_mesh_node(&mut gltf, if name.is_empty() { "Mesh" } else { name }, vec![primitive]);
    }
    finish_scene(&mut gltf);
    Ok(gltf)
}

/// The length that the header promises.
fn binary_length(bytes: &[u8]) -> Option<u64> {
    let facets = u32::from_le_bytes(*bytes.get(..HEADER_BYTES)?.last_chunk()?);
    Some(HEADER_BYTES as u64 + FACET_BYTES as u64 * u64::from(facets))
}

fn from_binary(bytes: &[u8]) -> Result<Vec<Vec3>> {
    let length = binary_length(bytes).filter(|&length| length <= bytes.len() as u64).ok_or_else(|| {
        invalid(format!(
            "the file is truncated or is not an STL: {} bytes do not hold the triangles that it lists",
            bytes.len()
        ))
    })?;
    let facets = bytes[HEADER_BYTES..length as usize].chunks_exact(FACET_BYTES);
    check_counts(3 * facets.len(), facets.len())?;
    let mut corners = Vec::with_capacity(3 * facets.len());
    facets.for_each(|facet| corners.extend(bytemuck::pod_read_unaligned::<[Vec3; 3]>(&facet[12..48])));
    Ok(corners)
}

/// Each solid's name and corners.
fn from_text(text: &str, progress: &Progress) -> Result<Vec<(String, Vec<Vec3>)>> {
    let mut solids: Vec<(String, Vec<Vec3>)> = Vec::new();
    let (mut closed, mut total) = (false, 0);
    for line in text.trim_start_matches('\u{feff}').split(['\n', '\r']) {
        let mut words = line.split_ascii_whitespace();
        let Some(keyword) = words.next() else { continue };
        let is = |word: &str| keyword.eq_ignore_ascii_case(word);
        match solids.last_mut() {
            Some((_, corners)) if corners.len() % 3 != 0 && ["endloop", "endsolid", "solid"].into_iter().any(is) => {
                return Err(invalid(format!("facet {} does not have three vertices", total / 3)));
            }
            _ if is("solid") => {
                solids.push((words.collect::<Vec<_>>().join(" "), Vec::new()));
                closed = false;
            }
            None => break,
            Some((_, corners)) if is("vertex") => {
                let mut number = || words.next()?.parse::<f32>().ok();
                let corner = (|| Some(Vec3::new(number()?, number()?, number()?)))();
                corners.push(
                    corner.ok_or_else(|| invalid(format!("vertex {total} is truncated or is not three numbers")))?,
                );
                total += 1;
                progress.tick(total)?;
                check_counts(total, total / 3)?;
            }
            Some(_) => closed |= is("endsolid"),
        }
    }
    match (solids.is_empty(), closed) {
        (true, _) => Err(invalid("not an STL file: it is text, but does not start with \"solid\"")),
        (_, false) => Err(invalid("the file is truncated: it has no \"endsolid\"")),
        _ => Ok(solids),
    }
}
