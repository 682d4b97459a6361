//! Finds out whether a GPU works. burn panics where it does not, so the trial is fenced off.

use crate::DeviceChoice;
use anyhow::{Result, ensure};
use burn::prelude::*;
use std::panic;

#[cfg(feature = "cuda")]
pub(crate) fn cuda(_: DeviceChoice) -> Result<()> {
    ensure!(
        works::<burn::backend::Cuda>(&Default::default()),
        "CUDA did not start (it needs NVIDIA's driver, and CUDA 13's NVRTC library and headers)"
    );
    Ok(())
}

#[cfg(feature = "wgpu")]
pub(crate) fn wgpu(choice: DeviceChoice) -> Result<()> {
    use burn::backend::wgpu::{Wgpu, WgpuDevice};
    // A software adapter is far slower than our CPU code, so it runs only when a GPU is demanded.
    let hardware = [WgpuDevice::DiscreteGpu(0), WgpuDevice::IntegratedGpu(0)];
    let wanted = choice == DeviceChoice::Gpu || hardware.iter().any(works::<Wgpu>);
    ensure!(
        wanted && works::<Wgpu>(&Default::default()),
        "wgpu found no adapter (it needs a Vulkan, Metal or DirectX 12 driver)"
    );
    Ok(())
}

fn works<B: Backend>(device: &B::Device) -> bool {
    let report = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let sum = panic::catch_unwind(panic::AssertUnwindSafe(|| {
        Tensor::<B, 1>::ones([4], device).sum().into_scalar().elem::<f32>()
    }));
    panic::set_hook(report);
    sum.is_ok_and(|sum| sum == 4.0)
}
