//! What the GPU tests share. Declare it as `#[path = "../common/mod.rs"] pub mod common;`.

use ashfx::host::{Host, HostDesc};

/// The SPIR-V of a stage in `tests/glsl/`, such as `"ink.frag"`.
#[macro_export]
macro_rules! spirv {
    ($name:literal) => {
        include_bytes!(concat!(env!("ASHFX_SPIRV"), "/tests/glsl/", $name, ".spv")).as_slice()
    };
}

/// Runs `test` on a validated device. No driver, a validation message or a leak fails it.
pub fn with_host<T>(test: impl FnOnce(&mut Host) -> ashfx::Result<T>) -> T {
    with_host_from(HostDesc::default(), test)
}

/// As [`with_host`], on a device made from `desc`.
pub fn with_host_from<T>(
    desc: HostDesc<'_>,
    test: impl FnOnce(&mut Host) -> ashfx::Result<T>,
) -> T {
    // Validation messages are logged, so a test that fails on an assertion shows them too.
    _ = env_logger::builder().is_test(true).try_init();
    let mut host =
        Host::new(&HostDesc { validate: true, ..desc }).unwrap_or_else(|e| panic!("{e}"));
    let result = test(&mut host).unwrap_or_else(|error| panic!("{error}"));
    host.close().unwrap_or_else(|error| panic!("{error}"));
    result
}

/// The folder of public test models. Tests that call this are ignored by default.
pub fn models() -> std::path::PathBuf {
    std::env::var_os("ASHFX_TEST_MODELS")
        .expect("ASHFX_TEST_MODELS names the models' folder")
        .into()
}

/// Asserts that `actual` is within the share `tolerance` of `expected`.
#[track_caller]
pub fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    let allowed = expected.abs() * tolerance;
    assert!((actual - expected).abs() <= allowed, "{actual} is not within {allowed} of {expected}");
}
