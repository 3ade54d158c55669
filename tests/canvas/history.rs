//! Checkpoints copy only what has changed, which must never show.

use crate::canvas::frame;
use crate::common::with_host;
use crate::{KINDS, quad, saved};

#[test]
fn any_checkpoint_brings_back_its_bytes_and_score_whatever_came_between() {
    let mut random = fastrand::Rng::with_seed(3);
    with_host(|host| {
        for kind in KINDS {
            let (mut effect, mut kept) = (kind.make(host.gpu(), &quad(), 100)?, Vec::new());
            for _ in 0..300 {
                let any = random.usize(..kept.len().max(1));
                match random.u8(0..20) {
                    0..3 => {
                        let checkpoint = effect.checkpoint()?;
                        kept.push((checkpoint, (saved(host, &mut *effect)?, effect.score())));
                    }
                    3 => effect.advance(0.2)?,
                    4 => effect.reset(),
                    5 => frame(host, &mut *effect)?,
                    6..11 => effect.mark(random.u32(..12))?,
                    _ if kept.is_empty() => {}
                    // The next checkpoint takes over its room.
                    11..13 => drop(kept.swap_remove(any)),
                    13 => effect.load(&kept[any].1.0)?,
                    14 | 15 => effect.roll_back(&kept[any].0)?,
                    _ => {
                        effect.roll_back(&kept[any].0)?;
                        let state = (saved(host, &mut *effect)?, effect.score());
                        assert!(state == kept[any].1, "{kind:?}");
                    }
                }
            }
        }
        Ok(())
    });
}
