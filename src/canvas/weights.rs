//! The area that each sample of a tile stands for. Weights are whole numbers, so that scores add and subtract
//! without drift.

use glam::UVec4;
use prefetch_index::prefetch_index;

use super::samples::{LANES, Lanes};
use super::set_bits;

/// The weight of the sample that stands for most area. The weights of a tile add up within a `u32`.
pub(super) const HEAVIEST: f64 = (1 << 25) as f64;
/// Weights count as equal if the greatest is within this factor of the least.
const EVEN_SPREAD: f64 = 1.02;

#[derive(Debug)]
pub(super) enum Weights {
    /// The weight of every sample. Most tiles lie within one chart on a fairly flat surface, and need no more.
    Even(u32),
    Uneven {
        total: u32,
        each: Box<Lanes<u32>>,
    },
}

impl Weights {
    /// `used` has a bit for each lane that has a sample. The others have a weight of 0.
    pub fn new(each: &Lanes<u32>, used: u64) -> Self {
        let (total, count) = (each.iter().sum::<u32>(), used.count_ones().max(1));
        let weights = || set_bits(used).map(|lane| each[lane]);
        let [least, greatest] = [weights().min(), weights().max()].map(|it| it.unwrap_or(0));
        if f64::from(greatest) <= EVEN_SPREAD * f64::from(least) {
            Self::Even((total + count / 2) / count)
        } else {
            Self::Uneven { total, each: Box::new(*each) }
        }
    }

    /// The weight of a lane that has a sample.
    pub fn of(&self, lane: usize) -> u32 {
        match self {
            Self::Even(weight) => *weight,
            Self::Uneven { each, .. } => each[lane],
        }
    }

    /// The sum over some lanes, all of which have a sample.
    #[inline]
    pub fn sum(&self, lanes: u64) -> u32 {
        /// For each value of four bits, those bits as four masks.
        static MASKS: [[u32; 4]; 16] = {
            let (mut masks, mut at) = ([[0; 4]; 16], 0);
            while at < 64 {
                masks[at / 4][at % 4] = (((at / 4) >> (at % 4)) & 1) as u32 * u32::MAX;
                at += 1;
            }
            masks
        };
        match self {
            Self::Even(weight) => weight * lanes.count_ones(),
            Self::Uneven { total, .. } if lanes == u64::MAX => *total,
            Self::Uneven { each, .. } => {
                let mut sums = UVec4::ZERO;
                for (group, &weights) in each.as_chunks().0.iter().enumerate() {
                    let mask = MASKS[(lanes >> (4 * group)) as usize % 16];
                    sums += UVec4::from_array(weights) & UVec4::from_array(mask);
                }
                sums.element_sum()
            }
        }
    }

    /// Starts to load the weights that lie behind a pointer.
    #[inline]
    pub fn prefetch(&self) {
        if let Self::Uneven { each, .. } = self {
            for lane in [0, 16, 32, 48, LANES - 1] {
                prefetch_index(each.as_slice(), lane);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_is_within_two_percent_of_its_lanes_own_weights() {
        let mut random = fastrand::Rng::with_seed(1);
        for spread in (0..200).map(|step| step * step) {
            let used = random.u64(..) | random.u64(..);
            let each: Lanes<u32> = std::array::from_fn(|lane| {
                (100_000 + random.u32(..=spread)) * (used >> lane & 1) as u32
            });
            let weights = Weights::new(&each, used);
            let error = |lanes: u64| {
                let exact: u32 = set_bits(lanes).map(|lane| each[lane]).sum();
                (f64::from(weights.sum(lanes)) / f64::from(exact) - 1.0).abs()
            };
            assert!(error(used) < 1e-5);
            assert!(set_bits(used).all(|lane| error(1 << lane) <= 0.02));
        }
    }
}
