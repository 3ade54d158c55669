//! What `ashfx bench` measures, as JSON and as a table.

use std::collections::BTreeMap;

use ashfx::host::CommandCounts;
use serde::{Deserialize, Serialize};

/// One run over some scenes.
#[derive(Debug, Serialize, Deserialize)]
pub struct Results {
    pub device: String,
    /// Whether the device is the CPU, whose times say little about a GPU's.
    #[serde(default)]
    pub software: bool,
    #[serde(default)]
    pub size: [u32; 2],
    #[serde(default)]
    pub msaa: u32,
    pub scenes: Vec<SceneResults>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SceneResults {
    pub name: String,
    pub frames: usize,
    /// From the start of a frame until the device has finished it.
    pub frame_ms: Percentiles,
    /// Advancing the scene and recording the frame.
    pub cpu_ms: Percentiles,
    /// `None` on a queue that has no timestamps.
    pub gpu_ms: Option<Percentiles>,
    pub passes: BTreeMap<String, Percentiles>,
    /// From the scene's file to its first finished frame.
    pub start_ms: f64,
    /// Device memory in use after the last frame.
    pub memory_bytes: u64,
    /// Every frame's time, in order.
    pub frame_times_ms: Vec<f64>,
    /// The most of each kind in any one frame.
    pub commands: Commands,
    /// Every frame's commands, in order.
    pub frame_commands: Vec<Commands>,
}

/// The commands of a frame that cost a GPU most. A render pass counts as a barrier.
#[derive(Debug, Default, Clone, Copy, Serialize, Deserialize)]
#[serde(default)]
pub struct Commands {
    pub draws: u64,
    pub dispatches: u64,
    pub binds: u64,
    pub barriers: u64,
}

impl Commands {
    pub fn most(frames: &[Self]) -> Self {
        frames.iter().fold(Self::default(), |most, frame| Self {
            draws: most.draws.max(frame.draws),
            dispatches: most.dispatches.max(frame.dispatches),
            binds: most.binds.max(frame.binds),
            barriers: most.barriers.max(frame.barriers),
        })
    }
}

impl From<CommandCounts> for Commands {
    fn from(CommandCounts { draws, dispatches, binds, barriers, .. }: CommandCounts) -> Self {
        Self { draws, dispatches, binds, barriers }
    }
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Percentiles {
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
}

impl Percentiles {
    /// By nearest rank, so each is a time that was measured.
    pub fn of(samples: &[f64]) -> Self {
        let mut sorted = samples.to_vec();
        sorted.sort_by(f64::total_cmp);
        let rank = |percent: usize| (sorted.len() * percent).div_ceil(100).saturating_sub(1);
        let [p50, p95, p99] =
            [50, 95, 99].map(|p| sorted.get(rank(p)).copied().unwrap_or_default());
        Self { p50, p95, p99 }
    }
}

impl Results {
    /// What the times were measured on, and why they may mislead.
    pub fn notes(&self, earlier: Option<&Self>) -> Vec<String> {
        let mut notes = vec![self.setting()];
        if self.software {
            notes.push("This is a software device: a GPU is many times faster.".into());
        }
        if let Some(earlier) = earlier.filter(|earlier| earlier.setting() != self.setting()) {
            notes.push(format!("The earlier run differs: {}", earlier.setting()));
        }
        notes
    }

    fn setting(&self) -> String {
        let [width, height] = self.size;
        format!("{}, {width}x{height}, {}x MSAA", self.device, self.msaa)
    }

    /// A heading and a row for each scene. Times are in milliseconds.
    pub fn rows(&self, earlier: Option<&Self>) -> Vec<Vec<String>> {
        let mut heading = vec!["scene", "frame p50", "p95", "p99", "CPU p50", "p95", "p99"];
        heading.extend(["GPU p50", "start", "MiB", "draws", "binds", "barriers"]);
        heading.extend(earlier.map(|_| ["earlier p50", "change"]).into_iter().flatten());
        let row = |scene: &SceneResults| {
            let (frame, cpu) = (scene.frame_ms, scene.cpu_ms);
            let mut row = vec![scene.name.clone()];
            row.extend([frame.p50, frame.p95, frame.p99, cpu.p50, cpu.p95, cpu.p99].map(time));
            row.push(scene.gpu_ms.map_or("-".into(), |gpu| time(gpu.p50)));
            row.push(format!("{:.0}", scene.start_ms));
            row.push(format!("{:.1}", scene.memory_bytes as f64 / f64::from(1 << 20)));
            let Commands { draws, binds, barriers, .. } = scene.commands;
            row.extend([draws, binds, barriers].map(|count| count.to_string()));
            row.extend(earlier.into_iter().flat_map(|earlier| match earlier.median(&scene.name) {
                Some(was) => [time(was), format!("{:+.1}%", (frame.p50 / was - 1.0) * 100.0)],
                None => ["-".into(), "-".into()],
            }));
            row
        };
        let heading = heading.into_iter().map(String::from).collect();
        std::iter::once(heading).chain(self.scenes.iter().map(row)).collect()
    }

    /// A heading and a row for each scene, with the median GPU time of each pass.
    pub fn pass_rows(&self) -> Vec<Vec<String>> {
        let mut passes: Vec<&String> = self.scenes.iter().flat_map(|s| s.passes.keys()).collect();
        passes.sort();
        passes.dedup();
        let heading = ["GPU p50"].into_iter().chain(passes.iter().map(|pass| pass.as_str()));
        let row = |scene: &SceneResults| {
            let cell = |pass: &&String| scene.passes.get(*pass).map_or("-".into(), |p| time(p.p50));
            std::iter::once(scene.name.clone()).chain(passes.iter().map(cell)).collect()
        };
        let heading = heading.map(String::from).collect();
        std::iter::once(heading).chain(self.scenes.iter().map(row)).collect()
    }

    /// The median frame time of the named scene.
    pub fn median(&self, name: &str) -> Option<f64> {
        let scene = self.scenes.iter().find(|scene| scene.name == name)?;
        Some(scene.frame_ms.p50).filter(|&median| median > 0.0)
    }
}

pub fn time(milliseconds: f64) -> String {
    format!("{milliseconds:.*}", if milliseconds < 1.0 { 3 } else { 2 })
}

/// Rows as aligned columns: the first to the left, and the others to the right.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let cell = |(column, text): (usize, &String)| match (column, width(column).unwrap_or(0)) {
        (0, width) => format!("{text:width$}"),
        (_, width) => format!("  {text:>width$}"),
    };
    rows.iter().map(|row| row.iter().enumerate().map(cell).collect::<String>() + "\n").collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let samples: Vec<f64> = (1..=200).rev().map(f64::from).collect();
        assert_eq!(Percentiles::of(&samples), Percentiles { p50: 100.0, p95: 190.0, p99: 198.0 });
        assert_eq!(Percentiles::of(&[7.0]), Percentiles { p50: 7.0, p95: 7.0, p99: 7.0 });
    }
}
