//! The arguments and summary of `export`.

use std::path::PathBuf;

use clap::Args;
use sinew::{
    files::{ExportJob, ExportOptions, ExportReport},
    formats::{Toon, VrmVersion},
};

use crate::{args::named, summary::counted};

/// How an output named .vrm is written.
#[derive(Debug, Args)]
#[command(next_help_heading = "VRM")]
pub struct VrmArgs {
    /// The version of VRM; VSeeFace needs 0 [default: the input's, or else 1]
    #[arg(long, value_name = "VERSION", value_parser = named(&[VrmVersion::Zero, VrmVersion::One], |own| &own.name()[..1]))]
    vrm: Option<VrmVersion>,
    /// The avatar's name [default: the output's]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Who made it; may be repeated
    #[arg(long, value_name = "TEXT")]
    author: Vec<String>,
    /// A JSON file of VRM metadata, with the terms of use [default: the most restrictive]
    #[arg(long, value_name = "FILE")]
    meta: Option<PathBuf>,
    /// A square PNG or JPEG for applications to list it by
    #[arg(long, value_name = "FILE")]
    thumbnail: Option<PathBuf>,
    /// Its height [default: its own, if that can be in metres]
    #[arg(long, value_name = "METRES")]
    height: Option<f32>,
    /// Keep the materials physically based
    #[arg(long, conflicts_with_all = ["shade", "outline"])]
    no_toon: bool,
    /// The brightness of the side away from the light, from 0 to 1 [default: 0.6]
    #[arg(long, value_name = "SHARE")]
    shade: Option<f32>,
    /// The width of a black outline, such as 0.002 [default: none]
    #[arg(long, value_name = "METRES")]
    outline: Option<f32>,
}

impl VrmArgs {
    pub fn options(&self) -> sinew::Result<ExportOptions> {
        let (mut options, mut toon) = (ExportOptions::default(), Toon::default());
        (options.vrm_version, options.height) = (self.vrm, self.height);
        (options.meta_file, options.thumbnail) = (self.meta.clone(), self.thumbnail.clone());
        if let Some(title) = &self.title {
            options.meta.set("name", title.as_str())?;
        }
        if !self.author.is_empty() {
            options.meta.set("authors", self.author.clone())?;
        }
        toon.enabled = !self.no_toon;
        (toon.shade, toon.outline) = (self.shade.unwrap_or(toon.shade), self.outline.unwrap_or(toon.outline));
        options.toon = (toon != Toon::default()).then_some(toon);
        Ok(options)
    }
}

#[derive(Debug, Args)]
pub struct ExportArgs {
    /// A GLB, glTF, VRM, FBX, OBJ or STL file, or a ZIP of one; a VRM needs a rigged humanoid
    pub input: PathBuf,
    /// The VRM, FBX or plain GLB to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    vrm: VrmArgs,
}

impl ExportArgs {
    pub fn job(&self) -> sinew::Result<ExportJob> {
        let mut job = ExportJob::new(&self.input, &self.output);
        job.options = self.vrm.options()?;
        Ok(job)
    }

    pub fn summary(&self, report: &ExportReport) -> Vec<String> {
        let held = report.vrm.as_ref().map(|vrm| {
            format!(
                "VRM {}: {}, {}, {} and {}; look-at moves {}",
                vrm.specification,
                counted(vrm.bones, "bone"),
                counted(vrm.expressions, "expression"),
                counted(vrm.springs, "spring chain"),
                counted(vrm.colliders, "collider"),
                vrm.look_at
            )
        });
        held.into_iter().chain([format!("wrote {}", self.output.display())]).collect()
    }
}
