//! The devices that the installed drivers offer, and their limits.

use super::error::{During, Error, Result};
use cl3::error_codes::{CL_PLATFORM_NOT_FOUND_KHR, DLOPEN_RUNTIME_LOAD_FAILED};
use cl3::types::{cl_device_id, cl_platform_id};
use opencl3::device::{
    CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU, CL_FP_FMA, CL_FP_SOFT_FLOAT, Device,
};
use opencl3::platform::{Platform, get_platforms};
use std::sync::Mutex;

/// What a device is and can do. Amounts of memory are in bytes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Info {
    /// Its place in [`list`].
    pub index: usize,
    pub name: String,
    /// The chip, such as `gfx1100`, where the name is the board's. Otherwise empty.
    pub chip: String,
    pub vendor: String,
    pub platform: String,
    /// The driver's version.
    pub driver: String,
    /// Such as "OpenCL 3.0 CUDA".
    pub version: String,
    pub is_gpu: bool,
    /// Whether it works in the host's memory, as a CPU or an integrated GPU does.
    pub shares_host_memory: bool,
    /// Whether `fma` is an instruction, and not emulated.
    pub fast_fma: bool,
    pub compute_units: u32,
    pub megahertz: u32,
    pub max_alloc: u64,
    pub memory: u64,
    /// The most work-items in a group, be it a row or a square.
    pub max_work_group: usize,
    pub local_memory: u64,
    pub max_image: [usize; 2],
    pub extensions: Vec<String>,
    /// NVIDIA's compute capability, as major and minor; zeros on other devices.
    pub nvidia_capability: [u32; 2],
    /// The addresses of the platform and the device, which last as long as the process.
    pub(super) ids: [usize; 2],
}

impl Info {
    /// A GPU's compute units. What is sized by this is the same on processors with any number of cores.
    pub fn gpu_units(&self) -> u32 {
        u32::from(self.is_gpu) * self.compute_units
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.iter().any(|e| e == name)
    }

    pub fn raw_platform(&self) -> cl_platform_id {
        self.ids[0] as cl_platform_id
    }

    pub fn raw_device(&self) -> cl_device_id {
        self.ids[1] as cl_device_id
    }
}

/// Every device that can render, in the drivers' order. There is at least one.
pub fn list() -> Result<Vec<Info>> {
    // PoCL shows no devices to a second thread while the first is still starting it.
    static STARTING: Mutex<()> = Mutex::new(());
    let _alone = STARTING.lock();

    let platforms = match get_platforms().map_err(|e| e.0) {
        Err(DLOPEN_RUNTIME_LOAD_FAILED) => return Err(Error::NoLibrary),
        Err(CL_PLATFORM_NOT_FOUND_KHR) => Vec::new(),
        other => other.during("listing the drivers")?,
    };
    if platforms.is_empty() {
        return Err(Error::NoDriver);
    }
    let mut found = Vec::new();
    for platform in &platforms {
        // One broken driver must not hide the others.
        for id in platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default() {
            match describe(platform, id, found.len()) {
                Ok(info) => found.extend(info),
                Err(error) => log::warn!("skipping a device that does not answer: {error}"),
            }
        }
    }
    if found.is_empty() {
        let names: Vec<_> = platforms.iter().filter_map(|p| p.name().ok()).collect();
        let drivers = names.join(", ");
        return Err(Error::NoDevice { drivers });
    }
    Ok(found)
}

/// The name and version of each installed driver, whether or not it offers a device.
pub fn drivers() -> Vec<String> {
    let name = |p: &Platform| Some(format!("{}, {}", p.name().ok()?, p.version().ok()?));
    get_platforms().iter().flatten().filter_map(name).collect()
}

fn describe(platform: &Platform, id: cl_device_id, index: usize) -> opencl3::Result<Option<Info>> {
    let device = Device::new(id);
    let version = device.version()?;
    // An older driver lacks calls that claro makes, and the loader would jump to nothing.
    let is_recent = !version.starts_with("OpenCL 1.0") && !version.starts_with("OpenCL 1.1");
    let can_run = device.available()? && device.compiler_available()? && device.endian_little()?;
    if !(is_recent && can_run && device.image_support()?) {
        return Ok(None);
    }
    let extensions = device.extensions()?;
    // The embedded profile promises neither 64-bit integers nor room for the kernels' arguments.
    let has_longs = device.profile()? == "FULL_PROFILE" || extensions.contains("cles_khr_int64");
    if !has_longs || device.max_parameter_size()? < 1024 {
        return Ok(None);
    }
    let sides = device.max_work_item_sizes()?;
    let side = |axis: usize| sides.get(axis).copied().unwrap_or(1);
    let by_sides = side(0).min(side(1).saturating_pow(2));
    let (mut name, mut chip) = (device.name()?.trim().to_owned(), String::new());
    let is_amds_own = extensions.contains("cl_amd_device_attribute_query");
    // AMD's runtime counts RDNA's compute units in pairs, its work-group processors.
    let units_counted_as_one = if is_amds_own && is_rdna(&name) { 2 } else { 1 };
    if let Some(Ok(board)) = is_amds_own.then(|| device.board_name_amd())
        && !board.trim().is_empty()
    {
        chip = std::mem::replace(&mut name, board.trim().to_owned());
    }
    Ok(Some(Info {
        index,
        name,
        chip,
        vendor: device.vendor()?,
        platform: platform.name()?,
        driver: device.driver_version()?,
        version,
        is_gpu: device.dev_type()? & CL_DEVICE_TYPE_GPU != 0,
        // OpenCL 2.0 lets a driver drop this query.
        shares_host_memory: device.host_unified_memory().unwrap_or(false),
        fast_fma: device.single_fp_config()? & (CL_FP_FMA | CL_FP_SOFT_FLOAT) == CL_FP_FMA,
        compute_units: device.max_compute_units()? * units_counted_as_one,
        megahertz: device.max_clock_frequency()?,
        max_alloc: device.max_mem_alloc_size()?,
        memory: device.global_mem_size()?,
        max_work_group: device.max_work_group_size()?.min(by_sides),
        local_memory: device.local_mem_size()?,
        max_image: [device.image2d_max_width()?, device.image2d_max_height()?],
        extensions: extensions.split_whitespace().map(str::to_owned).collect(),
        nvidia_capability: match extensions.contains("cl_nv_device_attribute_query") {
            true => [
                device.compute_capability_major_nv()?,
                device.compute_capability_minor_nv()?,
            ],
            false => [0; 2],
        },
        ids: [platform.id() as usize, id as usize],
    }))
}

/// RDNA's chips are `gfx1010` and up. Those before it, such as `gfx90a:xnack-`, have three digits.
fn is_rdna(chip: &str) -> bool {
    let number = chip
        .strip_prefix("gfx")
        .and_then(|rest| rest.split(':').next());
    number.is_some_and(|it| it.len() > 3)
}
