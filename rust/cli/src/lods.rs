//! The arguments and summaries of `lods` and `rig --lods`.

use std::path::PathBuf;

use clap::Args;
use sinew::{Error, LodLevel, LodOptions, LodReport, MAX_INFLUENCES, files::LodJob};

use crate::{args::count, summary::counted};

#[derive(Debug, Args)]
#[command(next_help_heading = "Levels of detail")]
pub struct LevelArgs {
    /// The most triangles of each level, as in 30000,10000,3000; level 1 is written as OUTPUT_LOD1, and so on
    #[arg(long, value_name = "TRIANGLES", value_delimiter = ',')]
    lods: Vec<usize>,
    /// The most joints that may move one vertex at each level, as in 4,2; the last holds for the rest
    #[arg(long, value_name = "COUNTS", value_delimiter = ',', value_parser = count(1, MAX_INFLUENCES), requires = "lods")]
    lod_influences: Vec<usize>,
    /// Move the fingers with the hand from this level on
    #[arg(long, value_name = "LEVEL", value_parser = count(1, LodOptions::MAX_LEVELS), requires = "lods")]
    drop_fingers: Option<usize>,
    /// Give twist joints no weight from this level on
    #[arg(long, value_name = "LEVEL", value_parser = count(1, LodOptions::MAX_LEVELS), requires = "lods")]
    drop_twist: Option<usize>,
    /// Move the face's joints with the head from this level on; its shapes stay
    #[arg(long, value_name = "LEVEL", value_parser = count(1, LodOptions::MAX_LEVELS), requires = "lods")]
    drop_face: Option<usize>,
    /// Make the head a mesh of its own, so that the body has no morph targets
    #[arg(long)]
    split_head: bool,
}

impl LevelArgs {
    pub fn options(&self) -> sinew::Result<Option<LodOptions>> {
        let named = [self.drop_fingers, self.drop_twist, self.drop_face].into_iter().flatten();
        if let Some(level) = named.chain([self.lod_influences.len()]).find(|&level| level > self.lods.len()) {
            return Err(Error::InvalidArgument(format!("there is no level {level}: --lods has {}", self.lods.len())));
        }
        let level = |(&triangles, number): (&usize, usize)| {
            let (mut level, is_from) =
                (LodLevel::new(triangles), |first: Option<usize>| first.is_some_and(|first| first <= number));
            level.influences = self.lod_influences.get(number - 1).or(self.lod_influences.last()).copied();
            [level.drop_fingers, level.drop_twist, level.drop_face] =
                [self.drop_fingers, self.drop_twist, self.drop_face].map(is_from);
            level
        };
        let mut options = LodOptions::default();
        (options.levels, options.split_head) = (self.lods.iter().zip(1..).map(level).collect(), self.split_head);
        Ok((options != LodOptions::default()).then_some(options))
    }
}

#[derive(Debug, Args)]
pub struct LodArgs {
    /// A character, with or without a rig and shapes
    pub input: PathBuf,
    /// The file for the full mesh; the levels go beside it
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    levels: LevelArgs,
}

impl LodArgs {
    pub fn job(&self) -> sinew::Result<LodJob> {
        let missing = || Error::InvalidArgument("say which levels are wanted, as in --lods 30000,10000,3000".into());
        Ok(LodJob::new(&self.input, &self.output, self.levels.options()?.ok_or_else(missing)?))
    }

    pub fn summary(&self, report: &LodReport) -> Vec<String> {
        let first = format!("{}: {} triangles", self.input.display(), report.triangles);
        [vec![first], summary(report), vec![format!("wrote {}", self.output.display())]].concat()
    }
}

pub fn summary(report: &LodReport) -> Vec<String> {
    let line = |(level, number): (&sinew::LevelReport, usize)| {
        let (size, file) = (counted(level.triangles, "triangle"), level.file.as_deref().unwrap_or_default());
        let joints = if level.joints > 0 { format!(", {}", counted(level.joints, "joint")) } else { String::new() };
        format!("  level {number}   {size}{joints}, {:.3}% from the full mesh: {file}", level.distance)
    };
    report.levels.iter().zip(1..).map(line).collect()
}
