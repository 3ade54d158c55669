//! Each effect takes the memory that `docs/embedding.md` says.

use ashfx::Result;
use ashfx::gpu::Prepare;
use ashfx::host::Host;
use ashfx::ink::{Ink, InkDesc, InkStorage};
use ashfx::mesh::shapes;
use ashfx::scratch::{Scratch, ScratchDesc};

use crate::common::with_host;
use crate::meter::Reading;

/// Makes an effect and prepares it. Returns it with the device and heap bytes that stay in use.
fn measure<T: Prepare>(
    host: &mut Host,
    make: impl FnOnce(&Host) -> Result<T>,
) -> Result<(T, [f32; 2])> {
    let before = Reading::now(host);
    let mut effect = make(host)?;
    // SAFETY: the host is recording `cmd`, and submits it.
    host.submit(|frame, cmd| unsafe { frame.prepare(cmd, &mut [&mut effect]) })?;
    host.wait()?;
    let after = Reading::now(host);
    Ok((
        effect,
        [
            (after.device_bytes - before.device_bytes) as f32,
            (after.heap_bytes - before.heap_bytes) as f32,
        ],
    ))
}

/// Asserts the most device and heap bytes for each of `units`: of the first instance on a mesh, which
/// makes what all share, and of a further one.
fn assert_bytes<T: Prepare>(units: usize, most: [[f32; 2]; 2], make: impl Fn(&Host) -> Result<T>) {
    with_host(|host| {
        let (first, further) = (measure(host, &make)?, measure(host, &make)?);
        let taken = [first.1, further.1].map(|bytes| bytes.map(|bytes| bytes / units as f32));
        // Drivers round an allocation up a little.
        let fits = taken
            .as_flattened()
            .iter()
            .zip(most.as_flattened())
            .all(|(taken, most)| *taken <= 1.05 * most);
        assert!(fits && taken[1][0] >= most[1][0], "{taken:?}, not {most:?}");
        Ok(())
    });
}

#[test]
fn an_ink_atlas_takes_eleven_and_a_quarter_bytes_a_texel() {
    let mesh = shapes::quad(1);
    let make = |host: &Host| Ink::new(host.gpu(), &mesh, &InkDesc::default());
    assert_bytes(1024 * 1024, [[11.25 + 6.5, 1.0 + 18.5], [11.25, 1.0]], make);
}

#[test]
fn vertex_ink_takes_ten_bytes_a_vertex() {
    let (mesh, desc) =
        (shapes::quad(127), InkDesc { storage: InkStorage::Vertex, ..InkDesc::default() });
    let make = |host: &Host| Ink::new(host.gpu(), &mesh, &desc);
    assert_bytes(128 * 128, [[10.0 + 10.5, 1.0 + 36.0], [10.0, 1.0]], make);
}

#[test]
fn a_scratch_takes_two_and_a_quarter_bytes_a_texel() {
    let mesh = shapes::quad(1);
    let make = |host: &Host| Scratch::new(host.gpu(), &mesh, &ScratchDesc::default());
    assert_bytes(1024 * 1024, [[2.25 + 0.25, 1.0 + 4.0], [2.25, 1.0]], make);
}
