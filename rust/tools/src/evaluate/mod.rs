//! Scores Sinew against artists' rigs.

pub mod measures;
mod repose;
mod trial;

use std::{collections::BTreeMap, path::PathBuf};

use clap::ValueEnum;
use measures::{Scores, average};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value, json};
use sinew::Method;
use sinew_preview::Image;
use trial::Trial;

use crate::{
    Result,
    body::Variant,
    folder::{Entry, entries},
};

const JSON_VERSION: u32 = 1;
const SHEET_COLUMNS: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// Rigged GLB files that stand on +Y and face +Z, and perhaps a manifest.json: a list of objects with
    /// an id (the file's stem) and an optional split, group, family and plan
    folder: PathBuf,
    /// What to score
    #[arg(long, value_enum, default_value = "rig")]
    job: Job,
    /// The method to score
    #[arg(long, default_value_t)]
    method: Method,
    /// Fine-tuned weights for the learned method
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// How the characters are disguised; repeat it or use commas for several
    #[arg(long, value_enum, value_delimiter = ',', default_value = "clean")]
    variant: Vec<Variant>,
    /// Score every variant
    #[arg(long, conflicts_with = "variant")]
    all_variants: bool,
    /// Keep the manifest's entries of this split
    #[arg(long)]
    split: Option<String>,
    /// Keep the entries whose id or group contains this text
    #[arg(long, default_value = "", hide_default_value = true)]
    only: String,
    /// Keep the entries of these families; repeat it or use commas for several
    #[arg(long, value_delimiter = ',')]
    family: Vec<String>,
    /// Break name_distance down by joint
    #[arg(long)]
    by_role: bool,
    /// Draw each artist's rig beside Sinew's in this PNG file
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,
    /// Print every score as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Job {
    /// Skeleton and weights, from the bare mesh
    Rig,
    /// Weights, on the artist's skeleton
    Skin,
}

type Outcomes<'a> = Vec<(&'a Entry, Result<Trial>)>;

pub fn run(args: &Args) -> Result<()> {
    let mut entries = entries(&args.folder)?;
    entries.retain(|entry| {
        let named = entry.id.contains(&args.only) || entry.group.as_ref().is_some_and(|g| g.contains(&args.only));
        let is_kin = args.family.is_empty() || args.family.iter().any(|family| family == entry.family());
        named && is_kin && (args.split.is_none() || entry.split == args.split)
    });
    if entries.is_empty() {
        return Err(format!("{}: no GLB file matches", args.folder.display()).into());
    }
    let (mut runs, mut tiles, mut failures) = (Vec::new(), Vec::new(), 0);
    for &variant in if args.all_variants { Variant::value_variants() } else { &args.variant } {
        let attempt = |entry| (entry, trial::run(args, entry, variant));
        let outcomes: Outcomes<'_> = entries.par_iter().with_max_len(1).map(attempt).collect();
        let run = to_json(variant, &outcomes);
        if !args.json {
            print(&run);
        }
        runs.push(run);
        failures += outcomes.iter().filter(|(_, outcome)| outcome.is_err()).count();
        tiles.extend(outcomes.into_iter().filter_map(|(_, outcome)| outcome.ok()).flat_map(|trial| trial.tiles));
    }
    if args.json {
        println!("{:#}", json!({ "version": JSON_VERSION, "job": args.job, "runs": runs }));
    }
    if let Some(path) = &args.sheet {
        sinew::formats::write_atomically(path, &Image::grid(&tiles, SHEET_COLUMNS).to_png())?;
    }
    if failures > 0 { Err(format!("{failures} failed").into()) } else { Ok(()) }
}

fn to_json(variant: Variant, outcomes: &Outcomes<'_>) -> Value {
    let object = |scores: &Scores| scores.iter().map(|&(name, value)| (name, value)).collect::<Value>();
    let mut groups: BTreeMap<&str, BTreeMap<&str, Vec<&Scores>>> = BTreeMap::new();
    let (mut files, mut failures) = (Map::new(), Map::new());
    for (entry, outcome) in outcomes {
        match outcome {
            Ok(trial) => {
                let family = entry.family();
                groups.entry(&trial.group).or_default().entry(family).or_default().push(&trial.scores);
                files.insert(entry.id.clone(), object(&trial.scores))
            }
            Err(error) => failures.insert(entry.id.clone(), error.to_string().into()),
        };
    }
    let mean_of =
        |families: BTreeMap<_, Vec<&Scores>>| average(&families.into_values().map(average).collect::<Vec<_>>());
    let means: Value = groups.into_iter().map(|(group, families)| (group, object(&mean_of(families)))).collect();
    json!({ "variant": variant, "means": means, "files": files, "failures": failures })
}

fn print(run: &Value) {
    let rows = |key: &str| run[key].as_object().into_iter().flatten();
    let line = |label: &str, scores: &Value| {
        let cell = |(name, value): (&String, &Value)| format!("{name} {:.3}", value.as_f64().unwrap_or(f64::NAN));
        let cells: Vec<String> = scores.as_object().into_iter().flatten().map(cell).collect();
        println!("{:40} {}", label.escape_debug().to_string(), cells.join("  "));
    };
    rows("files").for_each(|(id, scores)| line(id, scores));
    rows("failures").for_each(|(id, error)| println!("{:40} FAILED: {error}", id.escape_debug().to_string()));
    println!();
    let variant = run["variant"].as_str().unwrap_or_default();
    rows("means").for_each(|(group, scores)| line(&format!("mean of {group}, {variant}"), scores));
    println!("{} scored, {} failed\n", rows("files").count(), rows("failures").count());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_counts_once_in_its_groups_mean() {
        let entry = |id: &str, family: &str| Entry { id: id.into(), family: Some(family.into()), ..Entry::default() };
        let entries = [entry("a", "pack"), entry("b", "pack"), entry("c", "lone"), entry("d", "lone")];
        let trial = |j2j| Ok(Trial { group: "humanoid".into(), scores: vec![("j2j", j2j)], tiles: Vec::new() });
        let outcomes = entries.iter().zip([trial(1.0), trial(3.0), trial(6.0), Err("no rig".into())]).collect();
        let run = to_json(Variant::ZUp, &outcomes);
        assert_eq!(run["means"], json!({ "humanoid": { "j2j": 4.0 } }));
        assert_eq!((&run["variant"], &run["failures"]), (&json!("z-up"), &json!({ "d": "no rig" })));
    }
}
