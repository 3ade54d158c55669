//! Times contenders in turn, in one process, after checking that they agree.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use ash::vk;
use ashfx::glam::Vec4;
use ashfx::gpu::{DepthOrder, Frame};
use ashfx::host::{Host, HostDesc, Screen, ScreenDesc};

use crate::Args;
use crate::counts::{self, Counts};

const WARM_UP_ROUNDS: usize = 3;

/// Does one frame's work on the CPU, and records its commands.
pub type Contender<'a> = &'a mut dyn FnMut(&mut Frame, vk::CommandBuffer) -> ashfx::Result<()>;

/// Records one picture's draws, inside the screen's pass.
pub type Painter<'a> = &'a dyn Fn(&Frame, vk::CommandBuffer) -> ashfx::Result<()>;

#[derive(Debug, Clone, Copy, Default)]
pub struct Lap {
    /// The median time.
    pub ms: f64,
    /// The median time that the CPU takes to record a frame, where whole frames are raced.
    pub cpu_ms: Option<f64>,
    pub counts: Counts,
}

#[derive(Debug)]
pub struct Outcome {
    pub ours: Lap,
    pub baseline: Lap,
    pub floor: Option<Lap>,
    /// How closely our result and the baseline's agree, and the tolerance.
    pub agreement: String,
}

pub struct Bench {
    pub host: Host,
    /// The source of a case's inputs. Each case starts from the seed.
    pub random: fastrand::Rng,
    seed: u64,
    rounds: usize,
    repeat: usize,
    pictures: Option<PathBuf>,
    case: &'static str,
}

impl Bench {
    pub fn new(args: &Args) -> Result<Self> {
        let host = Host::new(&HostDesc {
            device: args.device.as_deref(),
            validate: args.validate,
            count_commands: true,
            ..HostDesc::default()
        })?;
        Ok(Self {
            host,
            random: fastrand::Rng::with_seed(args.seed),
            seed: args.seed,
            rounds: args.rounds.into(),
            repeat: args.repeat.into(),
            pictures: args.pictures.clone(),
            case: "",
        })
    }

    pub fn start(&mut self, case: &'static str) {
        self.case = case;
        self.random.seed(self.seed);
    }

    /// A random number in a range.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.random.f32()
    }

    /// The median of what `lap` returns for each of `N` contenders, which take turns.
    pub fn medians<const N: usize>(
        &mut self,
        mut lap: impl FnMut(&mut Host, usize) -> Result<Duration>,
    ) -> Result<[f64; N]> {
        let mut times = [const { Vec::new() }; N];
        for _ in 0..WARM_UP_ROUNDS + self.rounds {
            for (index, times) in times.iter_mut().enumerate() {
                times.push(lap(&mut self.host, index)?);
            }
        }
        Ok(times.map(median_ms))
    }

    /// As [`Bench::medians`] for times of recording alone. Each lap is the mean of two frames in a row.
    ///
    /// lavapipe takes each command from the heap, and its time for that alternates between two values
    /// from frame to frame. Of two contenders that took turns, one would always get the slower.
    pub fn medians_of_pairs<const N: usize>(
        &mut self,
        mut lap: impl FnMut(&mut Host, usize) -> Result<Duration>,
    ) -> Result<[f64; N]> {
        self.medians(|host, index| Ok((lap(host, index)? + lap(host, index)?) / 2))
    }

    /// Runs so many frames of each contender, one at a time.
    pub fn run_frames<const N: usize>(
        &mut self,
        frames: usize,
        contenders: [Contender<'_>; N],
    ) -> Result<()> {
        for turn in 0..frames * N {
            self.host.submit(&mut *contenders[turn % N])?;
            self.host.wait()?;
        }
        Ok(())
    }

    /// Times whole frames, CPU and GPU together. Every contender runs the same number of them.
    pub fn race<const N: usize>(&mut self, contenders: [Contender<'_>; N]) -> Result<[Lap; N]> {
        let mut recording = [const { Vec::new() }; N];
        let times = self.medians::<N>(|host, index| {
            let start = Instant::now();
            let record = |frame: &mut Frame, cmd| {
                let start = Instant::now();
                contenders[index](frame, cmd).map(|()| start.elapsed())
            };
            recording[index].push(host.submit(record)?);
            host.wait()?;
            Ok(start.elapsed())
        })?;
        let cpu_times = recording.map(median_ms);
        let mut laps: [Lap; N] = std::array::from_fn(|index| Lap {
            ms: times[index],
            cpu_ms: Some(cpu_times[index]),
            ..Lap::default()
        });
        for (lap, contender) in laps.iter_mut().zip(contenders) {
            lap.counts = counts::count(&mut self.host, contender)?;
        }
        Ok(laps)
    }

    /// As [`Bench::race`], with `factor` times as many rounds. It is for frames so short that the usual number
    /// would measure only how the system happens to wake the driver's threads.
    pub fn race_longer<const N: usize>(
        &mut self,
        factor: usize,
        contenders: [Contender<'_>; N],
    ) -> Result<[Lap; N]> {
        self.rounds *= factor;
        let laps = self.race(contenders);
        self.rounds /= factor;
        laps
    }

    /// The picture of the cases that draw one: 1920 by 1080, at one sample.
    pub fn screen(&self) -> Result<Screen> {
        let desc = ScreenDesc { size: [1920, 1080], samples: 1, depth: DepthOrder::Normal };
        Ok(Screen::new(self.host.gpu(), &desc)?)
    }

    /// Races our picture, the baseline's and the floor's, once at most the fraction `tolerance` of
    /// pixels differs by more than two steps of 255 between the first two.
    pub fn race_pictures(
        &mut self,
        screen: &Screen,
        painters: [Painter<'_>; 3],
        tolerance: f64,
    ) -> Result<Outcome> {
        let repeat = self.repeat;
        let mut frames = painters.map(|paint| {
            // SAFETY: the host is recording `cmd`, and submits it.
            move |frame: &mut Frame, cmd| unsafe {
                frame.prepare(cmd, &mut [])?;
                (0..repeat).try_for_each(|_| {
                    let _pass = screen.begin(cmd, Vec4::new(0.1, 0.1, 0.12, 1.0));
                    paint(frame, cmd)
                })
            }
        });
        let mut pictures = Vec::new();
        for (frame, name) in frames.iter_mut().zip(["ashfx", "baseline", "floor"]) {
            self.host.submit(frame)?;
            // SAFETY: that frame drew the screen.
            let rgba = unsafe { screen.read(&mut self.host) }?;
            if let Some(folder) = &self.pictures {
                let (path, size) =
                    (folder.join(format!("{}-{name}.png", self.case)), screen.extent());
                image::save_buffer(path, &rgba, size.width, size.height, image::ColorType::Rgba8)?;
            }
            pictures.push(rgba);
        }
        let agreement = agree(&pictures[0], &pictures[1], 4, 2, tolerance)?;
        let [ours, baseline, floor] =
            self.race(frames.each_mut().map(|frame| frame as Contender<'_>))?;
        Ok(Outcome { ours, baseline, floor: Some(floor), agreement })
    }
}

/// The median of the times that follow the warm-up.
fn median_ms(mut times: Vec<Duration>) -> f64 {
    let timed = &mut times[WARM_UP_ROUNDS..];
    timed.select_nth_unstable(timed.len() / 2).1.as_secs_f64() * 1e3
}

/// Fails unless at most the fraction `tolerance` of elements, of `width` bytes each, has a byte that
/// differs by more than `steps`. Returns that finding in words.
pub fn agree(
    ours: &[u8],
    baseline: &[u8],
    width: usize,
    steps: u8,
    tolerance: f64,
) -> Result<String> {
    ensure!(ours.len() == baseline.len(), "the results differ in size");
    let differs = |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > steps);
    let count = ours.chunks(width).zip(baseline.chunks(width)).filter(differs).count();
    let fraction = (count * width) as f64 / ours.len() as f64;
    let finding = format!(
        "{:.3}% of the result differs from the baseline's by more than {steps} of 255 (at most {:.2}% may)",
        100.0 * fraction,
        100.0 * tolerance
    );
    ensure!(fraction <= tolerance, finding);
    Ok(finding)
}
