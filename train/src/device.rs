//! Where training runs.

use anyhow::{Result, bail};

/// What the user asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceChoice {
    /// A GPU if this build has one that works, else the CPU.
    Auto,
    Cpu,
    Gpu,
}

/// A back end that is known to work on this machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    Cpu,
    #[cfg(feature = "cuda")]
    Cuda,
    #[cfg(feature = "wgpu")]
    Wgpu,
}

impl Device {
    pub fn choose(choice: DeviceChoice) -> Result<Self> {
        if choice == DeviceChoice::Cpu {
            return Ok(Self::Cpu);
        }
        type Probe = fn(DeviceChoice) -> Result<()>;
        let gpus: &[(Self, Probe)] = &[
            #[cfg(feature = "cuda")]
            (Self::Cuda, crate::probe::cuda),
            #[cfg(feature = "wgpu")]
            (Self::Wgpu, crate::probe::wgpu),
        ];
        let mut reasons = Vec::new();
        for (gpu, probe) in gpus {
            match probe(choice) {
                Ok(()) => return Ok(*gpu),
                Err(reason) => reasons.push(reason.to_string()),
            }
        }
        match choice {
            DeviceChoice::Gpu if gpus.is_empty() => {
                bail!(
                    "this build has no GPU support; build it with `--features cuda` or `--features wgpu`, or use --device cpu"
                )
            }
            DeviceChoice::Gpu => {
                bail!("no GPU can be used: {}; or use --device cpu", reasons.join("; "))
            }
            _ => Ok(Self::Cpu),
        }
    }
}

/// Evaluates an expression with `$backend` standing for the device's differentiating back end.
macro_rules! on_device {
    ($device:expr, $backend:ident => $body:expr) => {
        match $device {
            $crate::Device::Cpu => {
                type $backend = burn::backend::Autodiff<burn::backend::Flex>;
                $body
            }
            #[cfg(feature = "cuda")]
            $crate::Device::Cuda => {
                type $backend = burn::backend::Autodiff<burn::backend::Cuda>;
                $body
            }
            #[cfg(feature = "wgpu")]
            $crate::Device::Wgpu => {
                type $backend = burn::backend::Autodiff<burn::backend::Wgpu>;
                $body
            }
        }
    };
}
pub(crate) use on_device;

/// The same back end, without the bookkeeping for gradients.
pub(crate) type Inference<L> = <L as burn::tensor::backend::AutodiffBackend>::InnerBackend;
