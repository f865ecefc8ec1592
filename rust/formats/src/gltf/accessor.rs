//! Reading and adding typed arrays.

use bytemuck::Pod;
use glam::Vec3;
use serde_json::{Value, json};
use sinew_core::{Bounds, Result};

use super::{
    Gltf,
    json::{self, index, text},
};
use crate::error::{check_size, invalid};

const _: () = assert!(cfg!(target_endian = "little"), "arrays are copied to and from glTF as they lie in memory");

/// The type of each number in an accessor, with glTF's code for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Component {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

impl Component {
    pub fn of(accessor: &Value) -> Result<Self> {
        [Self::I8, Self::U8, Self::I16, Self::U16, Self::U32, Self::F32]
            .into_iter()
            .find(|&component| Some(component as usize) == index(&accessor["componentType"]))
            .ok_or_else(|| invalid("an accessor has an unknown componentType"))
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn integers(self, bytes: &[u8]) -> Result<Vec<u32>> {
        match self {
            Self::U8 => Ok(convert(bytes, |[byte]| byte.into())),
            Self::U16 => Ok(convert(bytes, |pair| u16::from_le_bytes(pair).into())),
            Self::U32 => Ok(convert(bytes, u32::from_le_bytes)),
            _ => Err(invalid("indices are not unsigned integers")),
        }
    }

    fn floats(self, bytes: &[u8], normalised: bool) -> Vec<f32> {
        let scaled = |value: f32, most: f32| if normalised { (value / most).max(-1.0) } else { value };
        match self {
            Self::I8 => convert(bytes, |byte| scaled(i8::from_le_bytes(byte).into(), 127.0)),
            Self::U8 => convert(bytes, |[byte]| scaled(byte.into(), 255.0)),
            Self::I16 => convert(bytes, |pair| scaled(i16::from_le_bytes(pair).into(), 32767.0)),
            Self::U16 => convert(bytes, |pair| scaled(u16::from_le_bytes(pair).into(), 65535.0)),
            Self::U32 => convert(bytes, |word| u32::from_le_bytes(word) as f32),
            Self::F32 => convert(bytes, f32::from_le_bytes),
        }
    }
}

fn convert<const N: usize, T>(bytes: &[u8], number: impl Fn([u8; N]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().map(|&chunk| number(chunk)).collect()
}

/// What an accessor is for, which decides its view's target and alignment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Usage {
    Vertices,
    Indices,
    Other,
}

const TYPES: [(&str, usize); 7] =
    [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT2", 4), ("MAT3", 9), ("MAT4", 16)];

/// An accessor's shape.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub component: Component,
    pub width: usize,
    pub count: usize,
    /// More than one for a matrix, each of whose columns is padded to four bytes.
    columns: usize,
}

impl Shape {
    pub fn row_bytes(self) -> usize {
        let column = self.width / self.columns * self.component.size();
        if self.columns == 1 { column } else { self.columns * column.next_multiple_of(4) }
    }
}

impl Gltf {
    pub fn accessor(&self, reference: &Value) -> Result<(&Value, Shape)> {
        let accessors = self.list("accessors");
        let accessor = &accessors[json::reference(reference, accessors.len(), "accessor")?];
        let kind = TYPES.iter().find(|(name, _)| *name == text(&accessor["type"]));
        let (&(name, width), count) = kind
            .zip(index(&accessor["count"]))
            .ok_or_else(|| invalid(format!("accessor {reference} has no type or count")))?;
        let columns = if name.starts_with("MAT") { width.isqrt() } else { 1 };
        let shape = Shape { component: Component::of(accessor)?, width, count, columns };
        check_size(&format!("accessor {reference}"), (count as u64).saturating_mul(4 * width as u64))?;
        Ok((accessor, shape))
    }

    /// `count` rows from the view that `place` names, with no gaps between them.
    pub fn rows(&self, place: &Value, count: usize, row_bytes: usize) -> Result<Vec<u8>> {
        let view = json::reference(&place["bufferView"], self.views.len(), "buffer view")?;
        let stride = index(&self.list("bufferViews")[view]["byteStride"]).unwrap_or(0).max(row_bytes);
        let length = count.checked_sub(1).map_or(0, |steps| steps.saturating_mul(stride).saturating_add(row_bytes));
        let bytes = self.views[view]
            .slice(index(&place["byteOffset"]).unwrap_or(0), length)
            .ok_or_else(|| invalid(format!("an accessor runs past the end of buffer view {view}")))?;
        if stride == row_bytes {
            return Ok(bytes.to_vec());
        }
        let mut rows = Vec::with_capacity(count * row_bytes);
        bytes.chunks(stride).for_each(|row| rows.extend_from_slice(&row[..row_bytes]));
        Ok(rows)
    }

    /// All of an accessor's rows, with its sparse ones filled in.
    fn dense(&self, reference: &Value, width: usize) -> Result<(Vec<u8>, Component, bool)> {
        let (accessor, shape) = self.accessor(reference)?;
        if shape.width != width || shape.row_bytes() != width * shape.component.size() {
            return Err(invalid(format!("accessor {reference} has {} numbers a row, not {width}", shape.width)));
        }
        let size = shape.row_bytes();
        let mut bytes = match accessor.get("bufferView") {
            Some(_) => self.rows(accessor, shape.count, size)?,
            None => vec![0; shape.count * size],
        };
        if let Some(sparse) = accessor.get("sparse") {
            let (count, component) = (index(&sparse["count"]).unwrap_or(0), Component::of(&sparse["indices"])?);
            let rows = component.integers(&self.rows(&sparse["indices"], count, component.size())?)?;
            for (&row, value) in rows.iter().zip(self.rows(&sparse["values"], count, size)?.chunks(size)) {
                let slot = bytes.chunks_mut(size).nth(row as usize);
                slot.ok_or_else(|| invalid(format!("accessor {reference} has a sparse index out of range")))?
                    .copy_from_slice(value);
            }
        }
        Ok((bytes, shape.component, accessor["normalized"] == true))
    }

    /// `width` numbers for each row.
    pub fn floats(&self, reference: &Value, width: usize) -> Result<Vec<f32>> {
        let (bytes, component, normalised) = self.dense(reference, width)?;
        Ok(component.floats(&bytes, normalised))
    }

    /// The box around an accessor's points as they are stored, which is what its `min` and `max` hold.
    pub fn stored_bounds(&self, reference: &Value) -> Result<Bounds> {
        let (accessor, shape) = self.accessor(reference)?;
        let sparse = &accessor["sparse"];
        let bytes = match index(&sparse["count"]).filter(|_| accessor.get("bufferView").is_none() && shape.width == 3) {
            // A morph target is nearly all zeros, and one of them will do.
            Some(moved) if moved < shape.count => {
                [self.rows(&sparse["values"], moved, shape.row_bytes())?, vec![0; shape.row_bytes()]].concat()
            }
            _ => self.dense(reference, 3)?.0,
        };
        let numbers = shape.component.floats(&bytes, false);
        Ok(Bounds::of(numbers.chunks_exact(3).map(Vec3::from_slice)))
    }

    pub fn vectors(&self, reference: &Value) -> Result<Vec<Vec3>> {
        Ok(self.floats(reference, 3)?.chunks_exact(3).map(Vec3::from_slice).collect())
    }

    pub fn integers(&self, reference: &Value, width: usize) -> Result<Vec<u32>> {
        let (bytes, component, _) = self.dense(reference, width)?;
        component.integers(&bytes)
    }

    /// Adds a view of gapless rows, padded as vertex attributes have to be.
    pub fn push_rows(&mut self, rows: &[u8], row_bytes: usize, usage: Usage) -> usize {
        let stride = row_bytes.next_multiple_of(4);
        match usage {
            Usage::Vertices if stride != row_bytes => {
                let mut padded = vec![0; rows.len() / row_bytes * stride];
                for (slot, row) in padded.chunks_mut(stride).zip(rows.chunks(row_bytes)) {
                    slot[..row_bytes].copy_from_slice(row);
                }
                self.push_view(padded, json!({"byteStride": stride, "target": 34962}))
            }
            Usage::Vertices => self.push_view(rows.to_vec(), json!({"target": 34962})),
            Usage::Indices => self.push_view(rows.to_vec(), json!({"target": 34963})),
            Usage::Other => self.push_view(rows.to_vec(), json!({})),
        }
    }

    pub fn push_accessor<T: Pod>(&mut self, data: &[T], component: Component, width: usize, usage: Usage) -> usize {
        let (bytes, row_bytes) = (bytemuck::cast_slice(data), width * component.size());
        let kind = TYPES.iter().find(|kind| kind.1 == width).map(|kind| kind.0);
        let view = self.push_rows(bytes, row_bytes, usage);
        let count = bytes.len() / row_bytes;
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component as u32, "type": kind, "count": count}),
        )
    }

    /// Adds a vertex attribute of floats.
    pub fn push_attribute<T: Pod>(&mut self, data: &[T], width: usize) -> usize {
        self.push_accessor(data, Component::F32, width, Usage::Vertices)
    }

    /// Adds positions, with the bounds that glTF requires of them.
    pub fn push_positions(&mut self, positions: &[Vec3]) -> usize {
        let accessor = self.push_attribute(positions, 3);
        self.set_bounds(accessor, positions);
        accessor
    }

    /// Adds a morph target's offsets, sparsely where that is smaller.
    pub fn push_offsets(&mut self, offsets: &[Vec3]) -> usize {
        let mut moved: Vec<u32> =
            (0..offsets.len() as u32).filter(|&row| offsets[row as usize] != Vec3::ZERO).collect();
        if 2 * moved.len() >= offsets.len() {
            return self.push_positions(offsets);
        }
        if moved.is_empty() {
            // Some importers fail on an accessor with no data at all.
            moved.push(0);
        }
        let values: Vec<Vec3> = moved.iter().map(|&row| offsets[row as usize]).collect();
        let sparse = json!({
            "count": moved.len(),
            "indices": {
                "bufferView": self.push_rows(bytemuck::cast_slice(&moved), 4, Usage::Other),
                "componentType": Component::U32 as u32,
            },
            "values": {"bufferView": self.push_rows(bytemuck::cast_slice(&values), 12, Usage::Other)},
        });
        let accessor =
            json!({"componentType": Component::F32 as u32, "type": "VEC3", "count": offsets.len(), "sparse": sparse});
        let accessor = self.push("accessors", accessor);
        self.set_bounds(accessor, offsets);
        accessor
    }

    pub fn set_bounds(&mut self, accessor: usize, points: &[Vec3]) {
        self.store_bounds(accessor, Bounds::of(points.iter().copied()));
    }

    pub fn store_bounds(&mut self, accessor: usize, bounds: Bounds) {
        self.json["accessors"][accessor]["min"] = json!(bounds.min.as_dvec3().to_array());
        self.json["accessors"][accessor]["max"] = json!(bounds.max.as_dvec3().to_array());
    }

    pub fn push_indices(&mut self, indices: &[u32]) -> usize {
        // The greatest value of each type restarts a strip, and may not be used.
        if indices.iter().all(|&index| index < u32::from(u16::MAX)) {
            let short: Vec<u16> = indices.iter().map(|&index| index as u16).collect();
            self.push_accessor(&short, Component::U16, 1, Usage::Indices)
        } else {
            self.push_accessor(indices, Component::U32, 1, Usage::Indices)
        }
    }
}
